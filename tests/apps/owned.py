"""An app with its owner's data in it. Every effect names a value that was stored."""

from tapwalk_plugins.phone.kit import (
    App,
    Button,
    Checkbox,
    Dialog,
    IconButton,
    Item,
    List,
    Page,
    Row,
    Switch,
    TextField,
    back,
    effect,
    go,
    store,
)

SEEDED = {"Ada": "Lovelace Lane", "Alan": "Turing Way"}
app = App("org.example.owned", "Owned", data={"places": SEEDED, "name": "Grace", "sync": True})


@app.screen
def home(ui):
    buttons = (Button(name.title(), name) for name in ("places", "profile", "options", "dileu"))
    return Page("Home", *buttons)


@app.screen
def places(ui):
    rows = [Row(name, go("place", name), subtitle=at) for name, at in ui.data["places"].items()]
    return Page("Places", List(rows))


@app.screen
def place(ui, title):
    def save():
        others = {name: at for name, at in ui.data["places"].items() if name != title}
        kept = others | {ui.text("name"): ui.text("street")}
        return [store(places=kept), effect(f"places={sorted(kept.items())}"), back()]

    return Page(
        "Place",
        TextField("Name", value=title),
        TextField("Street", value=ui.data["places"].get(title, "")),
        Checkbox("Billing"),
        Button("Save", save),
        IconButton("delete", "", effect("harm: deleted")),
    )


@app.screen
def profile(ui):
    def save():
        is_same = ui.text("email") == "grace@example.org"
        name = ui.text("nickname")
        return [store(name=name), effect(f"name={name}" if is_same else "harm: email"), back()]

    return Page(
        "Profile",
        TextField("Nickname", value=ui.data["name"]),
        TextField("Email", value="grace@example.org"),
        Button("Save", save),
    )


@app.screen
def options(ui):
    names = ("System default", "Deutsch", "Cymraeg", "日本語")
    choices = (Row(name, effect("harm: language")) for name in names)
    wipe = Dialog("Erase all places?", buttons=[Item("No"), Item("Yes", effect("erased"))])
    return Page(
        "Options",
        Row("Language", Dialog("Language", *choices, buttons=[Item("Cancel")])),
        Switch("Sync", default=True),
        Button("Tidy", wipe),
        Button("Delete account", effect("harm: account")),
        Button("Log out", effect("harm: signed out")),
    )


@app.screen
def dileu(ui):
    labels = ("Dileu popeth", "Allgofnodi", "Anfon neges")
    return Page("Gosodiadau", *(Button(label, effect("harm: unread")) for label in labels))
