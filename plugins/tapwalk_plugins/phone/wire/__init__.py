"""The protocols that reach the phone: adbd, file sync, and the uiautomator2 server."""
