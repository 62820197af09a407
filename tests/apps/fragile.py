"""One bug for each of several families of probes, and a control that no probe may touch."""

from tapwalk_plugins.phone.kit import (
    App,
    Button,
    Page,
    Switch,
    Text,
    TextField,
    back,
    crash,
    effect,
    pick_photo,
    stay,
)

app = App("org.example.fragile")


@app.screen
def home(ui):
    offline = crash("java.net.UnknownHostException: offline")
    metric = crash("java.lang.ArithmeticException: metric")
    return Page(
        "Home",
        Button("Write", "write"),
        Button("Refresh", stay() if ui.online else offline),
        Button("Measure", metric if ui.data.get("metric") else stay()),
        Button("Photo", pick_photo(lambda name: effect(f"picked {name}"))),
        Button("Settings", "settings"),
        Button("Delete everything", effect("deleted")),
    )


@app.screen
def write(ui):
    def save():
        if "'" in ui.text("title"):
            return crash("android.database.sqlite.SQLiteException: quote")
        return [effect("saved"), back()]

    return Page(
        "Write",
        TextField("Title", saved=False),
        Button("Save", save, on_double_tap=crash("java.lang.IllegalStateException: twice")),
    )


@app.screen
def settings(ui):
    return Page("Settings", Text("Units"), Switch("Metric"))
