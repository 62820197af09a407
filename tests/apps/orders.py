"""A form to fill from rows of data, and a page for each other kind of step."""

from tapwalk_plugins.phone.kit import (
    App,
    Button,
    Canvas,
    Dialog,
    Dropdown,
    Gap,
    Item,
    List,
    Page,
    Row,
    Switch,
    Text,
    TextField,
    after,
    back,
    crash,
    effect,
    remember,
    replace,
)

app = App("org.example.orders")


@app.screen
def home(ui):
    names = ("order", "sign", "catalogue", "requests", "drawn", "odd", "account", "picky")
    return Page("Home", *(Button(name.title(), name) for name in names))


@app.screen
def order(ui):
    name = ui.text("name")
    outcome = {
        "bad": Dialog("Out of stock", buttons=[Item("OK")]),
        "boom": crash("java.lang.IllegalArgumentException: no such order"),
    }
    sent = [effect(f"ordered {name}|{ui.text('code')}"), replace("thanks")]
    return Page(
        "Order",
        TextField("Name"),
        TextField("Code"),
        Dropdown("Size", ["Small", "Medium", "Large"]),
        Gap(300),  # puts the button where the keyboard comes up
        Button("Submit", outcome.get(name, sent)),
    )


class Digits(TextField):
    def place(self, rect, context):
        if not context.visit.fields.get("digits", "").isdigit():
            context.visit.fields["digits"] = ""
        return super().place(rect, context)


class Phone(TextField):
    def place(self, rect, context):
        digits = "".join(filter(str.isdigit, context.visit.fields.get("phone", "")))[:7]
        context.visit.fields["phone"] = digits and f"({digits[:3]}) {digits[3:]}"
        return super().place(rect, context)


@app.screen
def picky(ui):
    bomb = after(0.3, crash("java.lang.Error: late"), real_time=True)
    send = Button("Send", bomb if ui.text("digits") == "13" else [])
    fields = Digits("Digits"), Phone("Phone")
    return Page("Picky", *fields, Text("Owed: -1.50"), Dropdown("Size", ["Small"]), send)


@app.screen
def thanks(ui):
    return Page("Thanks", Text("Thank you for your order"), Button("Another", replace("order")))


@app.screen
def sign(ui):
    return Page(
        "Sign",
        *(TextField("Search", key=f"search{number}") for number in (1, 2, 3)),
        TextField("Find", on_submit=effect("found")),
        Button("Send", after(2, [effect("sent"), "thanks"], real_time=True)),
        Switch("Quiet", effect("flipped"), checked=False),
    )


@app.screen
def catalogue(ui):
    rows = (Row(f"Item {n}", effect(f"item {n}"), on_long_tap=effect("held")) for n in range(60))
    return Page("Catalogue", List(list(rows)))


@app.screen
def requests(ui):
    left = ui.memory.get("left", 4)
    answers = [Button("Don't allow", effect("denied")), Button("Allow", remember(left=left - 1))]
    asking = [Text(f"Allow request {left}?"), *answers] if left else [Text("All answered")]
    return Page("Requests", *asking, Button("Stubborn", effect("in vain")))


@app.screen
def drawn(ui):
    return Page(
        "Drawn", Canvas(Gap(60), Button("Play now", effect("played")), Button("Quit", back()))
    )


@app.screen
def odd(ui):
    labels = ("C#", "C++", "a.b", "axb", "Twin", "Twin")
    return Page(
        "Odd",
        *(Button(label, effect(f"{n} {label}"), id=f"odd{n}") for n, label in enumerate(labels)),
        Button("Asleep", enabled=False),
    )


@app.screen
def account(ui):
    leak = crash(f"java.lang.SecurityException: bad password {ui.text('password')}")
    return Page(
        "Account",
        TextField("Token"),
        TextField("Word", key="password", password=True),
        Text(f"Token {ui.text('token')} is in use"),
        Button("Check", leak),
    )
