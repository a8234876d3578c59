"""From strings to numbered terms, and the phrases and duplicates among them."""
