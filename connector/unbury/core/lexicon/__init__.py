"""WordNet and users' synonyms: which words are one, and what kind of thing a word names."""
