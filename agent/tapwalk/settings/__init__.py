"""Typed settings: the core's tables, and loading them from files and options."""
