"""A freeze with no dialog, during which the screen cannot be read."""

from tapwalk_plugins.phone.kit import App, Button, Page, Text, freeze

app = App("org.example.hanging")


@app.screen
def home(ui):
    return Page("Home", Button("Think", freeze(dialog=False)), Button("Other", "other"))


@app.screen
def other(ui):
    return Page("Other", Text("Still here"))
