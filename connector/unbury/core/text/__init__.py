"""From JSON documents to numbered terms."""
