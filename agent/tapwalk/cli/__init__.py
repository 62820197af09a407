"""The `tapwalk` command: one thin module for each subcommand."""
