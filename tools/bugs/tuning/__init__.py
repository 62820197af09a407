"""Apps with planted bugs that the probes were tuned on. Their author had written the probes."""
