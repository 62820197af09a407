"""Turns Maestro's YAML flows into flows. docs/maestro.md gives the meaning of each command."""
