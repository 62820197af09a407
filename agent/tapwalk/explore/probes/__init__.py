"""Probes, which try to break each screen: how they are planned, and a script for each."""
