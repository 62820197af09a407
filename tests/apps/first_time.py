"""Crashes the first time only, and has screens behind a permission."""

from tapwalk_plugins.phone.kit import App, Button, Page, Text, ask, crash, stay, store

app = App("org.example.first", permissions=("CAMERA",))


@app.screen
def home(ui):
    once = [store(imported=True), crash("java.lang.Error: first import")]
    return Page(
        "Home",
        Button("Import", stay() if ui.data.get("imported") else once),
        Button("Scan", ask("CAMERA", "camera")),
    )


@app.screen
def camera(ui):
    return Page("Camera", Text("Smile"))
