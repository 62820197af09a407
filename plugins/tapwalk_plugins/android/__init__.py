"""The Android driver. It controls a phone through adb and uiautomator2's on-device server."""
