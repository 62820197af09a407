"""Fourteen screens, each behind the one before."""

from tapwalk_plugins.phone.kit import App, Button, Page

app = App("org.example.corridor")
ROOMS = [f"room_{letter}" for letter in "abcdefghijklmn"]

for name, onward in zip(ROOMS, [*ROOMS[1:], None], strict=True):
    app.screens[name] = lambda ui, name=name, onward=onward: Page(
        name, Button(f"Leave {name}", onward)
    )
