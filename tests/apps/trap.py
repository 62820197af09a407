"""The first of four tabs leads to pages that ignore BACK and keep offering new links."""

from random import Random

from tapwalk_plugins.phone.kit import App, Button, Page, Tabs, Text, go, stay

app = App("org.example.trap")


def word(seed):
    return "".join(Random(seed).choices("bdfgklmnprstaeiou", k=8)).title()


@app.screen
def home(ui):
    tabs = {
        "Offers": [Button("Same page", "renewing"), Button("New pages", go("maze", "start"))],
        **{name: Button(f"Open {name}", name.lower()) for name in ("Maps", "Notes", "Tools")},
    }
    return Page("Trap", Tabs(tabs))


@app.screen
def renewing(ui):
    turn = ui.data["turn"] = ui.data.get("turn", 0)

    def renew():
        ui.data["turn"] += 1

    links = [Button(word(f"{turn} {n}"), renew, id="link") for n in range(2)]
    return Page("Deals", *links, up=False, on_back=stay())


@app.screen
def maze(ui, path):
    links = [Button(word(path + n), go("maze", path + n), id="") for n in "abc"]
    return Page("More deals", *links, up=False, on_back=stay())


for name in ("maps", "notes", "tools"):
    app.screens[name] = lambda ui, name=name: Page(name.title(), Text(name))
