"""Apps by an author who had not read the probes. tapwalk has not been tuned on them."""
