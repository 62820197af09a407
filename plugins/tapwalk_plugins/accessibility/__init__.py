"""Screen checks for what makes an app hard to use with a screen reader, or with a finger."""
