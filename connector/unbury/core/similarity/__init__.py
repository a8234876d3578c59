"""Hits as vectors, whose products say how alike they are."""
