"""Names groups of hits, and gives each its synonyms, its broader term and its explanation."""
