"""The HTTP server and the page. Only `view` works without the serve extra."""
