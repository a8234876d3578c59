"""Teaches a space what words mean. Only fitting needs this, and only it loads a model."""
