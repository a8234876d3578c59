"""The whole job on real text and a real, throw-away OpenSearch."""
