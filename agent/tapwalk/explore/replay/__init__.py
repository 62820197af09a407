"""Replays each finding after exploring, and looks for a short flow that reproduces it."""
