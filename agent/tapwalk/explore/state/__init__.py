"""The state that all the devices of one run share, and the lock that protects it."""
