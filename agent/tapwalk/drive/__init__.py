"""One step on a device: observe, settle, guard and act."""
