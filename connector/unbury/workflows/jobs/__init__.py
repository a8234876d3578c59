"""What the user asks for: a job, its query, and files of jobs."""
