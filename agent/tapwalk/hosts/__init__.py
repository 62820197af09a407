"""Runs jobs on many machines. Temporal schedules them, and a shared store holds their files."""
