"""Oracles, which inspect each step and report the problems that a device does not."""
