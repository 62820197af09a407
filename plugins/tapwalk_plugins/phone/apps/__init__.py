"""The apps that ship with the virtual phone. Each module has one, named `app`."""
