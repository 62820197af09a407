"""The guard, which decides whether an input to a control may be sent."""
