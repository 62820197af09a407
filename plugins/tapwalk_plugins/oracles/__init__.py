"""The built-in oracles, which notice the bugs that do not crash an app."""
