"""The virtual phone: a process that speaks adbd's protocol and runs simulated apps."""
