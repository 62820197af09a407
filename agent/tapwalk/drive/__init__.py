"""What exploring and playing share for one step on a device: observing, guarding and acting."""
