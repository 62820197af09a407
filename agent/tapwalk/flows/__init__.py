"""Flows: their format, finding their targets, and playing them over rows of data."""
