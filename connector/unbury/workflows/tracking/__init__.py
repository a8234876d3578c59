"""Carries topics' IDs and labels over from one run to the next."""
