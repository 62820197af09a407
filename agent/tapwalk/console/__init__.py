"""What commands share, be they the core's or a plugin's: options, progress and summaries."""
