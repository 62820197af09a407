"""The shell of the virtual phone and the commands it knows."""
