"""The built-in plugins. They are found through entry points and import only `tapwalk.api`."""
