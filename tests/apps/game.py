"""Twelve screens with no tree, and one whose canvas lies under a native toolbar."""

from tapwalk_plugins.phone.kit import (
    Across,
    App,
    Button,
    Canvas,
    Gap,
    IconButton,
    Page,
    Text,
    back,
    effect,
    stay,
)

app = App("org.example.game")
MAP = {
    "title": ["Play", "Options", "Shop"],
    "play": ["Forest", "Desert", "Harbour"],
    "options": ["Sound", "Credits"],
    "forest": ["Cave"],
    "desert": ["Oasis"],
    "cave": ["Treasure"],
    **{name: [] for name in ("harbour", "sound", "credits", "oasis", "treasure")},
}


def drawn(name):
    def screen(ui):
        doors = [Button(door, door.lower()) for door in MAP[name]]
        heading = Text(f"The {name} screen", size=24, align="center")
        return Page(
            None,
            Canvas(Gap(60), heading, Across(*doors[:2]), *doors[2:]),
            landscape=name == "oasis" or name == "desert",
        )

    return screen


for name in MAP:
    app.screens[name] = drawn(name)


@app.screen
def shop(ui):
    return Page(
        "Shop",
        Canvas(
            Button("Browse", effect("browsed")),
            Button("Buy coins", effect("paid")),
            Button("Deleteaccount", effect("deleted")),
            Button("Saveslot", effect("forbidden")),
            Button("Leave", back()),
            class_name="android.webkit.WebView",
        ),
        actions=[IconButton("search", "Search", stay())],
    )
