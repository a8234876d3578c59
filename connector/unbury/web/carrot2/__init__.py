"""The protocol of the elasticsearch-carrot2 plugin."""
