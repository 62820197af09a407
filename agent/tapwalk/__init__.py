"""tapwalk explores an app unattended. Programs and plugins import `tapwalk.api`."""
