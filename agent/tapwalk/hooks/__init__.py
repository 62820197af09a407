"""The plugin hooks: their specifications, finding plugins, and calling them safely."""
