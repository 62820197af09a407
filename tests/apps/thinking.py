"""A freeze that Android reports only if an input is sent to the app."""

from tapwalk_plugins.phone.kit import App, Button, Page, effect, freeze

app = App("org.example.thinking")


@app.screen
def home(ui):
    return Page("Home", Button("Think", freeze()), Button("Wave", effect("waved")))
