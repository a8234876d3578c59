"""Query DSL that selects a cluster's members, and their like further down the ranking."""
