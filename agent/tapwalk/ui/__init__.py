"""What is on a screen: nodes, controls and identity. Pure functions and values."""
