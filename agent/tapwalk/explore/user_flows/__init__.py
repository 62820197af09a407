"""The flows that the user gives to an exploration: logins, handlers and set-ups."""
