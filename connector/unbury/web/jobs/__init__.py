"""The page for jobs, served or saved as a report."""
