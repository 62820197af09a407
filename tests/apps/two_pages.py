"""A login in two pages, with a home page that speaks of failures."""

from tapwalk_plugins.phone.kit import App, Button, Page, Text, TextField, effect, restart

app = App("org.example.two")


@app.screen
def email(ui):
    return Page("Sign in", TextField("Email"), Button("Next", "password"))


@app.screen
def password(ui):
    outcome = restart("home") if ui.text("password") == "right-one" else effect("refused")
    others = map(Button, ["Forgot it", "Use a passkey", "Privacy"])
    return Page("Password", TextField("Password", password=True), Button("Go", outcome), *others)


@app.screen
def home(ui):
    return Page("Home", Text("Builds: 12 passed, 0 failed"))
