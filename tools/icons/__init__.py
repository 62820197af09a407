"""Trains and measures `tapwalk.vision.icons`."""
