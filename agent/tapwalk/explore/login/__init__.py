"""The `--before` flows: loading them, and judging each attempt to log in."""
