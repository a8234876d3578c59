"""Contextual Lingo, which finds labels first."""
