"""Benchmarks. Run one from the project's root, as in `python -m tools.speed`."""
