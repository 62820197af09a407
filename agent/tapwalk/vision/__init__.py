"""Text in pixels, over any OCR engine."""
