"""The state machine that explores on one device, and the parts that its states call."""
