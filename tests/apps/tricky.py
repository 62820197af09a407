"""Screens on which a step could seem to work while the app got something else."""

from tapwalk_plugins.phone.kit import (
    Across,
    App,
    Button,
    Carousel,
    Column,
    Gap,
    Heading,
    Page,
    Row,
    Switch,
    Text,
    TextField,
    Widget,
    crash,
    effect,
    pick_file,
    remember,
    store,
    toast,
)
from tapwalk_plugins.phone.kit.layout import STRONG, dp
from tapwalk_plugins.phone.screen.ink import Words

PAGES = ("bar", "sheet", "code", "shelves", "order", "terms", "form")
app = App("org.example.tricky")
app.screens["home"] = lambda ui: Page("Home", *(Button(name.title(), name) for name in PAGES))


@app.screen
def bar(ui):
    rows = [Row(f"Entry {n}", effect(f"entry {n}")) for n in range(40)]
    tabs = Column(Across(*(Button(name, effect(name)) for name in ("Feed", "Find", "Me"))))
    return Page("Entries", Column(*rows, Gap(70)), overlay=tabs)


@app.screen
def sheet(ui):
    rows = [Row(f"Entry {n}", effect(f"entry {n}")) for n in range(40)]
    return Page("Entries", Column(*rows), overlay=Column(Button("Close"), Gap(300)))


class Box(TextField):
    def place(self, rect, context):
        view, fields = super().place(rect, context), context.visit.fields

        def write(text):
            fields[self.key] = text[:1]
            code = "".join(fields.get(f"box{n}", "") for n in range(4))
            context.runtime.perform(effect(f"code {code}") if len(code) == 4 else None)

        view.editor.write = write
        return view


@app.screen
def code(ui):
    return Page("Verify", Across(*(Box("", key=f"box{n}") for n in range(4))))


@app.screen
def shelves(ui):
    def shelf(word):
        return Carousel([Button(f"{word} {n}", effect(f"{word} {n}")) for n in range(9)], id=word)

    return Page("Library", Heading("Films"), shelf("Film"), Heading("Books"), shelf("Book"))


@app.screen
def order(ui):
    left = ui.memory.get("left", 3)
    return Page(
        "Order",
        Text("Not paid", id="state"),
        Text("A-4821", id="number"),
        Switch("Gift"),
        Button("Ship", enabled=False),
        Button("Sync", toast("Could not reach the server")),
        Button("Boom", crash("java.lang.Error: boom")),
        Button("Next", [effect("next"), remember(left=left - 1)]) if left else None,
        *(Across(Text(city), Button("Edit", effect(city))) for city in ("Rome", "Kiel")),
    )


class Linked(Widget):
    """One text, of which only the last words are a link."""

    def height(self, width):
        return dp(40)

    def place(self, rect, context):
        lead, link, spot = "Please read all of our", "house rules", rect.strip(dp(180), dp(100))
        ink = [
            context.ink(Words(lead, dp(16)), rect, STRONG),
            context.ink(Words(link, dp(16)), spot, "#1040d0"),
        ]
        view = context.view("TextView", rect, text=f"{lead} {link}", ink=ink, clickable=True)
        view.moves["tap"] = lambda t: spot.holds(t.x, t.y) and context.runtime.perform(effect(link))
        return view


app.screens["terms"] = lambda ui: Page("Terms", Linked())


@app.screen
def form(ui):
    def send():
        return [effect(f"{ui.text('name')}|{ui.text('password')}"), store(sent=True)]

    return Page(
        "Form",
        TextField("Name"),
        TextField("Password", password=True),
        Button("Send", send),
        Button("Attach", pick_file(lambda name: effect(f"attached {name}"))),
        Text("Sent before") if ui.data.get("sent") else None,
    )
