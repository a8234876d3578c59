"""Everything that talks to the server: reading hits, unbury's own indices, and tags."""
