"""What a display holds: windows of views, and how they are dumped and drawn."""
