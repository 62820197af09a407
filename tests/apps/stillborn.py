"""An app that dies at every launch."""

from tapwalk_plugins.phone.kit import App, Page, crash

app = App("org.example.stillborn")


@app.screen
def home(ui):
    return Page("Home", on_enter=crash("java.lang.NullPointerException: no config"))
