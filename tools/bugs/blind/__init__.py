"""Apps by an author who had not read the probes. tapwalk has since been tuned on them."""
