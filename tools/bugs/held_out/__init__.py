"""Apps with planted bugs, written by a model that had not read the probes."""
