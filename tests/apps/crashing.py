"""One crash by two routes, a native crash, one in a side process, and a freeze."""

from tapwalk_plugins.phone.kit import App, Button, Page, Text, crash, freeze

app = App("org.example.crashing")
EMPTY = "java.lang.IllegalStateException: empty"


@app.screen
def home(ui):
    return Page("Home", Button("Left", "left"), Button("Right", "right"), Button("Rest", "rest"))


@app.screen
def left(ui):
    return Page("Left", Button("Cart", "cart"))


@app.screen
def right(ui):
    return Page("Right", Button("Wishes", "wishes"))


@app.screen
def cart(ui):
    return Page("Cart", Button("Sum up", crash(EMPTY)))


@app.screen
def wishes(ui):
    return Page("Wishes", Button("Count", crash(EMPTY)))


@app.screen
def rest(ui):
    return Page(
        "Rest",
        Button("Render", crash(native=True)),
        Button("Sync", crash("java.io.IOException: offline", process=":sync")),
        Button("Think", freeze()),
        Button("Last", "last"),
    )


@app.screen
def last(ui):
    return Page("Last", Text("The end"))
