"""Reads hits, all of them or none: a partial answer is an error."""
