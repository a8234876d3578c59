"""The report of a job's topics, as one file with no script."""
