"""The map of the app, the routes across it, and the flows that are built from it."""
