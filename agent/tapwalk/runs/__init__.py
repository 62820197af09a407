"""The operations behind the commands. Each opens its devices and its folder, and does its job."""
