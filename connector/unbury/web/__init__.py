"""The HTTP server and the page. Saved pages and reports do not need the serve extra."""
