"""Chromium as a device, through Playwright."""
