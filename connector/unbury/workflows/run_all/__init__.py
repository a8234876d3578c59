"""`run --all`: keeps a topic set for a job, and assigns every matching document by it."""
