"""Things to operate with the vision API."""

from tapwalk_plugins.phone.kit import (
    Across,
    App,
    Button,
    Dialog,
    Dropdown,
    Item,
    List,
    Page,
    Row,
    Text,
    TextField,
    effect,
    stay,
)

app = App("org.example.desk")


def asking(times):
    answers = [
        Item("Don't allow", effect("denied")),
        Item("Allow", [effect("allowed"), (times > 1 and asking(times - 1)) or None]),
    ]
    return Dialog(f"Allow {['a', 'b', 'c'][times - 1] * 5} to run?", buttons=answers)


@app.screen
def home(ui):
    return Page(
        "Desk",
        Text("Total due 42 coins"),
        TextField("Your name", value="old"),
        Dropdown("Size", ["Small", "Large"]),
        Across(Button("Ask", asking(3)), Button("Stuck", stay()), Button("Cities", "cities")),
    )


@app.screen
def cities(ui):
    names = [f"Town {number}" for number in range(18)]
    return Page("Cities", List([Row(name, effect(name)) for name in [*names, "Zanzibar"]]))
