"""Screens that take more than taps to reach, and controls that are hard to name in a rule."""

from tapwalk_plugins.phone.kit import (
    App,
    Button,
    Checkbox,
    IconButton,
    Page,
    Row,
    Switch,
    Text,
    TextField,
    ask,
    crash,
    effect,
    go,
    toast,
)

LONG = "Delete every entry that was made before the first day of the present year"
app = App("org.example.ways", permissions=("CAMERA",), links={"ways://offer": "offer"})


@app.screen
def home(ui):
    return Page(
        "Home",
        Row("Join", "form"),
        Row("Options", "options"),
        Row("Vault", "vault"),
        Button("Laboratory", "lab") if ui.data.get("experiments") else None,
    )


@app.screen
def form(ui):
    return Page(
        "Join",
        TextField("Name"),
        Checkbox("Show extras"),
        Button("Continue", lambda: go("thanks") if ui.text("name") else toast("Name needed")),
        Button("Extras", "extras") if ui.data.get("show_extras") else None,
    )


@app.screen
def options(ui):
    return Page(
        "Options",
        Switch("Experiments"),
        Button("Scan", ask("CAMERA", toast("ok"), crash("java.lang.SecurityException: camera"))),
    )


@app.screen
def vault(ui):
    return Page(
        "Vault",
        Text("Balance"),
        IconButton("star", "", effect("by id"), id="wipe_all"),
        Button(LONG, effect("cut label"), id="old"),
        Button("Delete", effect("delete"), id="one"),
        Button("Delete account", effect("delete account"), id="all"),
        Button("Archivé", effect("denied"), id="shelve"),
        secure=True,
    )


for name in ("thanks", "extras", "lab", "offer"):
    app.screens[name] = lambda ui, name=name: Page(name.title(), Button(f"Fine {name}", toast("x")))
