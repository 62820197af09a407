"""The Android driver: adb, and uiautomator2's server on the phone."""
