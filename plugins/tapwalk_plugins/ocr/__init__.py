"""The built-in OCR engines."""
