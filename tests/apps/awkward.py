"""A full-screen page, and a page on which every dump fails."""

from tapwalk_plugins.phone.kit import App, Button, Page, effect

app = App("org.example.awkward")


@app.screen
def home(ui):
    return Page("Home", Button("Watch", "player"), Button("Live", "live"), Button("Last", "last"))


@app.screen
def player(ui):
    return Page("Player", Button("Pause", effect("paused")), immersive=True)


@app.screen
def live(ui):
    return Page("Live", Button("Cheer", effect("cheered")), up=False, unreadable=True)


@app.screen
def last(ui):
    return Page("Last", Button("Wave", effect("waved")))
