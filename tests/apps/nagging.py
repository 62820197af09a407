"""An offer comes up at each launch and on the way to Orders, and ignores BACK."""

from tapwalk_plugins.phone.kit import App, Button, Page, Text, back, crash, effect, replace, stay

app = App("org.example.nagging")


def offer(onward):
    close = Button("Not now", [effect("declined"), onward])
    return Page("Offer", close, Button("Later"), Button("Tell me", effect("told")), on_back=stay())


app.screens["welcome"] = lambda ui: offer(replace("home"))
app.screens["before_orders"] = lambda ui: offer(replace("orders"))
app.screens["dead_end"] = lambda ui: offer(back())


@app.screen
def home(ui):
    return Page("Home", Button("Orders", "before_orders"), Button("Deals", "dead_end"))


@app.screen
def orders(ui):
    return Page("Orders", Button("Total", crash("java.lang.Error: total")), Button("Old", "old"))


@app.screen
def old(ui):
    return Page("Old orders", Text("None yet"))
