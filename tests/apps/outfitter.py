"""A shop whose checkout is behind a choice, a refusal in a toast, and a bag that was empty."""

from tapwalk_plugins.phone.kit import App, Button, Dropdown, Page, Text, TextField, store, toast

app = App("org.example.outfitter", "Outfitter")


@app.screen
def home(ui):
    return Page("Home", Button("Bag", "bag"), Button("Raincoat", "coat"))


@app.screen
def coat(ui):
    def add():
        return store(size=ui.text("size")) if len(ui.text("size")) == 1 else toast("Pick a size")

    return Page("Raincoat", Dropdown("Size", ["Choose", "S", "M"]), Button("Add to bag", add))


@app.screen
def bag(ui):
    size = ui.data.get("size")
    return Page(
        "Bag", Button(f"Wrap size {size}", "wrapping") if size else Text("Empty", id="none")
    )


@app.screen
def wrapping(ui):
    def save():
        is_valid = ui.text("locker").isdigit() and len(ui.text("locker")) == 6
        return "ready" if is_valid else toast("Locker must be 6 digits")

    return Page("Wrapping", TextField("Locker"), Button("Save", save))


@app.screen
def ready(ui):
    return Page("Ready", Text("See you soon", id="farewell"))
