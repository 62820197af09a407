"""A form whose every submission is in the journal."""

from tapwalk_plugins.phone.kit import App, Button, Page, TextField, back, effect

app = App("org.example.guestbook")


@app.screen
def guests(ui):
    return Page("Guests", Button("Write", "entry"))


@app.screen
def entry(ui):
    sign = Button("Sign", [effect(ui.text("number")), back()])
    return Page("Entry", TextField("Name"), TextField("Number"), sign)
