"""A sign-out that the guard cannot read, an exit, a dud, and in its next version a new door."""

import os

from tapwalk_plugins.phone.kit import App, Button, Page, Text, TextField, effect, leave, restart

IS_NEXT = "NEXT_VERSION" in os.environ
app = App("org.example.night")


@app.screen
def login(ui):
    return Page("Welcome", TextField("Password", password=True), Button("Go", restart("home")))


@app.screen
def home(ui):
    return Page(
        "Home",
        Button("Dud", "awake" if IS_NEXT else []),
        Button("Bye", [effect("signed-out"), restart("login")]),
        Button("Away", [effect("left"), leave()]),
        Button("Hall", "hall"),
    )


@app.screen
def hall(ui):
    return Page("Hall", Button("Cellar", "cellar"), Button("Annex", "annex") if IS_NEXT else None)


for name in ("cellar", "annex", "awake"):
    app.screens[name] = lambda ui, name=name: Page(name.title(), Text(name))
