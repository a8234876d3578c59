"""Groups log lines by the statement that printed them."""
