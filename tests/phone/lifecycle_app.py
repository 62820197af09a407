"""Shows every part of the kit's lifecycle as text."""

from tapwalk_plugins.phone.kit import App, Button, Dialog, Page, Text, TextField, back, effect

app = App("org.example.lifecycle")


@app.screen
def home(ui):
    return Page("Home", Button("Open", "form"), Button("Type", "fields"))


@app.screen
def form(ui):
    def mark():
        ui.page["mark"] = ui.memory["mark"] = ui.data["mark"] = True

    marks = [name for name in ("page", "memory", "data") if "mark" in getattr(ui, name)]
    state = f"{' '.join(marks) or 'none'}, {'wide' if ui.landscape else 'tall'}, {ui.online}"
    return Page(
        "Form",
        Text(state, id="state"),
        Button("Mark", [mark, Dialog("Marked")]),
        Button("Close", back(), on_double_tap=effect("twice")),
        on_resume=effect("resumed"),
    )


@app.screen
def fields(ui):
    return Page("Fields", TextField("Kept"), TextField("Dropped", saved=False))
