"""The ways to group hits. Each turns terms into groups."""
