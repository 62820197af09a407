"""Exploring: the state machine, the checklist, the graph and the way through it."""
