"""The web page, served or saved as a file."""
