"""What differs between two runs of an app."""
