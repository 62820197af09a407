"""The benchmark of the browser."""
