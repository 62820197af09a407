"""The browser driver. It controls Chromium through Playwright."""
