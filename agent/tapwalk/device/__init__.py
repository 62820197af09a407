"""What tapwalk asks of a device, whatever kind it is."""
