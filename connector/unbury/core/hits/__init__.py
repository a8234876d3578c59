"""Reads hits: their IDs, their text and their embeddings."""
