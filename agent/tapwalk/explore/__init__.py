"""Explores an app: the map, the checklist, the state machine, and the replay of findings."""
