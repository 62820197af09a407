"""Permission requests, other apps, a long splash and a turned display."""

from tapwalk_plugins.phone.kit import (
    App,
    Button,
    Page,
    Picture,
    Spinner,
    Text,
    after,
    ask,
    open_browser,
    open_settings,
    replace,
)

app = App("org.example.system", permissions=("CAMERA", "READ_CONTACTS"))


@app.screen
def splash(ui):
    return Page(None, Picture("leaf"), on_enter=after(1.2, replace("home"), real_time=True))


@app.screen
def home(ui):
    return Page(
        "Home",
        Button("Scan", ask("CAMERA", "camera", "no_camera")),
        Button("Friends", ask("READ_CONTACTS", "friends", "no_friends")),
        Button("Phone settings", open_settings()),
        Button("Website", open_browser("https://example.com")),
        Button("Wide", "wide"),
        Button("Slow", "loading"),
    )


@app.screen
def wide(ui):
    return Page("Wide", Button("Deeper", "deeper"), landscape=True)


@app.screen
def loading(ui):
    return Page("Slow", Spinner(), on_enter=after(0.2, replace("loaded"), real_time=True))


for name in ("camera", "no_camera", "friends", "no_friends", "deeper", "loaded"):
    app.screens[name] = lambda ui, name=name: Page(name.title(), Text(name))
