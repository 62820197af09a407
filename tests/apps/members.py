"""Most of this app lies behind a login, and a relaunch signs the user out."""

from tapwalk_plugins.phone.kit import (
    App,
    Button,
    Dialog,
    Item,
    Page,
    Text,
    TextField,
    crash,
    effect,
    restart,
)

app = App("org.example.members")
PASSWORD = "correct-horse-7"


@app.screen
def login(ui):
    password = ui.text("password")
    refusals = {
        "told": Dialog("Wrong password", buttons=[Item("OK")]),
        "hinted": Dialog("Hmm", buttons=[Item("OK")]),
    }
    is_right = (ui.text("email"), password) == ("ann@example.com", PASSWORD)
    refused = [effect("refused"), refusals.get(password)]
    return Page(
        "Welcome",
        TextField("Email"),
        TextField("Password", password=True),
        Button("Let me in", [effect("signed-in"), restart("home")] if is_right else refused),
        Button("Forgot it", "forgot"),
        Button("Help", "help"),
    )


@app.screen
def home(ui):
    return Page("Home", Button("Reports", "reports"), Button("Profile", "profile"))


@app.screen
def reports(ui):
    return Page("Reports", Button("Sum", crash("java.lang.Error: sum")), Button("Yearly", "yearly"))


@app.screen
def forgot(ui):
    return Page("Forgot", TextField("Email"), Text("We will write to you"))


for name in ("help", "profile", "yearly"):
    app.screens[name] = lambda ui, name=name: Page(name.title(), Text(name))
