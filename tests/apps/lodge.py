"""The rooms lie behind a word and a password that no explorer would guess, at every launch."""

from tapwalk_plugins.phone.kit import (
    App,
    Button,
    Page,
    Text,
    TextField,
    crash,
    effect,
    store,
    toast,
)

app = App("org.example.lodge", data={"is_member": False})
WORD, PASSWORD = "heron", "tall-grass-41"


@app.screen
def home(ui):
    stamp = crash("java.lang.Error: stamp") if ui.data["is_member"] else None
    return Page("Lodge", Button("Join", "gate"), Button("Stamp", stamp), Button("Desk", "desk"))


@app.screen
def desk(ui):
    return Page("Desk", Button("Pay now", [effect("paid"), store(is_member=True), "receipt"]))


@app.screen
def gate(ui):
    onward = "door" if ui.text("word") == WORD else toast("Think of a bird")
    return Page("Gate", Text(f"Say {WORD}"), TextField("Word"), Button("Knock", onward))


@app.screen
def door(ui):
    is_right = ui.text("password") == PASSWORD
    refusal = effect("refused") if ui.text("password") else None
    return Page(
        "Door",
        TextField("Password", password=True),
        Button("Let me in", [effect("entered"), "hall"] if is_right else refusal),
        Button("Bell", crash("java.lang.Error: bell")),
    )


@app.screen
def hall(ui):
    lamp = Button("Lamp", crash("java.lang.Error: lamp"))
    return Page("Hall", Text(f"Your key is {PASSWORD}"), lamp, Button("Attic", "attic"))


for name in ("attic", "receipt"):
    app.screens[name] = lambda ui, name=name: Page(name.title(), Text(name))
