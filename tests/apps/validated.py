"""A form that complains only when it is empty."""

from tapwalk_plugins.phone.kit import App, Button, Dialog, Page, Text, TextField

app = App("org.example.validated")


@app.screen
def form(ui):
    complaint = Dialog("Name missing", "Give it a name.")
    return Page("New", TextField("Name"), Button("Save", "saved" if ui.text("name") else complaint))


@app.screen
def saved(ui):
    return Page("Saved", Text("Thank you"))
