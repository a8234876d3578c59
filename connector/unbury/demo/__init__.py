"""Real text and a real, throw-away OpenSearch, for the demo and for tests."""
