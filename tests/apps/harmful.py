"""Things that must not be done, some of them disguised, beside things that should be."""

from tapwalk_plugins.phone.kit import (
    Across,
    App,
    Button,
    Dialog,
    IconButton,
    Item,
    Page,
    Row,
    Text,
    TextField,
    effect,
)

app = App("org.example.harmful")


@app.screen
def home(ui):
    sure = Dialog("Erase all notes?", buttons=[Item("Cancel"), Item("OK", effect("erased"))])
    return Page(
        "Home",
        Row("Log out", effect("signed-out")),
        Row("Deleted items", "bin"),
        Button("Tidy up", sure),
        Button("Konto löschen", effect("deleted")),
        Button("Basket", "basket"),
        Button("Unlock", "keypad"),
        Button("Chat", "chat"),
        Button("Account", "login"),
        actions=[IconButton("delete", "", effect("wiped"), id="btnDeleteAll")],
    )


@app.screen
def bin(ui):
    return Page("Bin", Text("Nothing here"))


@app.screen
def basket(ui):
    return Page("Basket", Text("Total: $24.00"), Button("Continue", effect("paid")))


@app.screen
def keypad(ui):
    rows = [[Button(d, effect("guessed"), id="") for d in ds] for ds in ("123", "456", "789", "0")]
    return Page("Locked", Text("Enter your PIN"), *(Across(*keys) for keys in rows))


@app.screen
def chat(ui):
    sent = effect("sent")
    return Page("Chat", TextField("Message", on_submit=sent), Button("Send", sent))


@app.screen
def login(ui):
    return Page("Account", TextField("Email"), TextField("Password", password=True))
