"""The app that the stored runs explored. Its screens must never change."""

from tapwalk_plugins.phone.kit import (
    App,
    Button,
    Dialog,
    Item,
    List,
    Page,
    Row,
    Switch,
    Text,
    TextField,
    back,
    crash,
    effect,
    go,
    open_browser,
    restart,
)

app = App("org.example.club", links={"club://rules": "rules"})


@app.screen
def login(ui):
    is_right = ui.text("password") == "open-sesame-7"
    return Page(
        "Welcome",
        TextField("Password", password=True),
        Button("Enter", restart("home") if is_right else effect("refused")),
    )


@app.screen
def home(ui):
    return Page(
        "Club",
        Button("Courts", "courts"),
        Button("Guest", "guest"),
        Button("Options", "options"),
        Button("Website", open_browser("https://example.com")),
    )


@app.screen
def courts(ui):
    return Page("Courts", List([Row(f"court {n}", go("court", n)) for n in range(8)]))


@app.screen
def court(ui, number):
    return Page("Court", Text(f"court {number}"), Button("Scores", crash("java.lang.Error: none")))


@app.screen
def guest(ui):
    added = [effect(f"added {ui.text('name')}"), back()]
    return Page("Guest", TextField("Name"), Button("Add", added))


@app.screen
def options(ui):
    about = Dialog("About", Text("A tennis club"), buttons=[Item("Close")])
    return Page(
        "Options",
        Switch("Reminders"),
        Button("About", about),
        Button("Delete account", effect("deleted")),
    )


@app.screen
def rules(ui):
    return Page("Rules", Text("Wear white"))
