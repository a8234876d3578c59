"""WordNet and users' synonyms: which words are one idea, and what kind of thing a cluster is."""
