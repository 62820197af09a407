"""The operating system of the virtual phone: processes, windows, input and logs."""
