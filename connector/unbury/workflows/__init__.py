"""What the commands do: search, fit, run and forget. Each step returns a value or a plan."""
