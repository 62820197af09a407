"""Something for each kind of deed that a recording holds."""

from tapwalk_plugins.phone.kit import (
    Across,
    App,
    Button,
    Canvas,
    Gap,
    List,
    Page,
    Row,
    Text,
    TextField,
    back,
    effect,
    replace,
)

app = App("org.example.wallet")
PASSWORD, PIN = "zqxj", "7394"


@app.screen
def home(ui):
    is_right = ui.text("password") == PASSWORD
    return Page(
        "Wallet",
        TextField("Name"),
        TextField("Password", password=True),
        Button("Enter", effect(f"{ui.text('name')} {'entered' if is_right else 'was refused'}")),
        Across(Button("Towns", "towns"), Button("Lock", "choose")),
        Across(Button("Board", "board"), Button("Safe", "safe")),
        Button("Card", effect("card tapped"), on_long_tap=effect("card held")),
    )


@app.screen
def towns(ui):
    rows = [Row(f"Town {number}", effect(f"town {number}")) for number in range(40)]
    return Page("Towns", TextField("Filter"), List(rows))


def keys(ui, then):
    def press(digit):
        digits = ui.memory.pop("digits", "") + digit
        if len(digits) == len(PIN):
            return [effect("right PIN" if digits == PIN else "wrong PIN"), then]
        ui.memory["digits"] = digits
        return None

    rows = ("123", "456", "789", "0")
    return [Across(*(Button(d, lambda d=d: press(d), id="") for d in row)) for row in rows]


@app.screen
def choose(ui):
    return Page("Choose a PIN", Text(ui.memory.get("digits", "-")), *keys(ui, replace("repeat")))


@app.screen
def repeat(ui):
    return Page("Repeat the PIN", *keys(ui, back()))


@app.screen
def safe(ui):
    return Page(None, Canvas(Gap(60), Text("Enter your PIN", size=24), *keys(ui, back())))


@app.screen
def board(ui):
    moves = Across(Button("Attack", effect("attacked")), Button("Defend", effect("defended")))
    return Page(None, Canvas(Gap(60), moves), landscape=True)
