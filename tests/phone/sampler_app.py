"""An app with a little of everything in the kit."""

from tapwalk_plugins.phone import kit
from tapwalk_plugins.phone.kit import App, Button, Item, Page, Row, Text

app = App("org.example.sampler", "Sampler", data={"count": 0})


@app.screen
def splash(ui):
    if ui.data.get("doomed"):
        return Page(None, on_enter=kit.crash("java.lang.Error: doomed"))
    return Page(None, kit.Spinner(), on_enter=kit.after(3, kit.replace("home")))


@app.screen
def home(ui):
    names = ("state", "lists", "pages", "trouble", "system", "form")
    return Page("Home", *(Row(name.title(), name) for name in names))


@app.screen
def state(ui):
    return Page(
        "State",
        Text(f"Count {ui.data['count']}, {ui.memory.get('mood', 'calm')}"),
        Text(f"Up {ui.now}"),
        Button("Count", [kit.store(count=ui.data["count"] + 1), kit.remember(mood="keen")]),
        Button("Hold", on_long_tap=kit.effect("held")),
        Button("Off", kit.effect("never"), enabled=False),
        Button("Slow", kit.after(0.05, kit.toast("Done"), real_time=True)),
        on_back=kit.stay(),
    )


@app.screen
def lists(ui):
    return Page(
        "Lists",
        kit.Carousel([Button(f"Chip {number}") for number in range(5)]),
        kit.List(lambda number: Row(f"Row {number}", kit.effect(f"row-{number}")), classic=True),
        overlay=kit.Fab("add", "Add"),
    )


@app.screen
def pages(ui):
    return Page("Pages", kit.Tabs({"One": Text("1"), "Two": kit.Pager(Text("2a"), Text("2b"))}))


@app.screen
def trouble(ui):
    return Page(
        "Trouble",
        Button("Native", kit.crash("decode", native=True)),
        Button("Sync", kit.crash(process=":sync")),
        Button("Freeze", kit.freeze()),
        Button("Doom", kit.store(doomed=True)),
        Button("Typo", "nowhere"),
    )


@app.screen
def system(ui):
    return Page(
        "System",
        Button("Ask", kit.ask("READ_CONTACTS", kit.effect("read"))),
        Button("Settings", kit.open_settings()),
        Button("Browser", kit.open_browser()),
        Button("Turn", kit.rotate()),
    )


@app.screen
def form(ui):
    def send():
        return kit.effect(f"{ui.text('name')} {ui.text('size')} {ui.data['agree']}")

    return Page(
        "Form",
        kit.TextField("Name", on_submit=send),
        kit.Dropdown("Size", ["Small", "Large"]),
        kit.Checkbox("Agree"),
        menu=[Item("Ask", kit.Dialog("Sure?", buttons=[Item("Yes", send), Item("No")]))],
    )
