"""run.db, the only state of a run."""
