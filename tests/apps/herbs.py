"""A list that nearly fills the screen, and a Save that can add to it twice."""

from tapwalk_plugins.phone.kit import App, Button, List, Page, Row, TextField, back

app = App("org.example.herbs", data={"herbs": [f"herb {n}" for n in range(11)]})


@app.screen
def home(ui):
    return Page("Herbs", Button("New herb", "new"), List([Row(name) for name in ui.data["herbs"]]))


@app.screen
def new(ui):
    def add():
        ui.data["herbs"].append(ui.text("name"))

    return Page("New herb", TextField("Name"), Button("Save", [add, back()], on_double_tap=add))
