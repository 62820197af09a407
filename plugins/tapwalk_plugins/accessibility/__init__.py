"""Screen checks that find controls which are hard to use with a screen reader or a finger."""
