"""Endless lists, and the other things that take more than a tap to reach."""

from tapwalk_plugins.phone.kit import (
    App,
    Button,
    Carousel,
    Dialog,
    Item,
    List,
    Page,
    Pager,
    Row,
    Text,
    effect,
    go,
    stay,
)

app = App("org.example.lists")
TOPICS = ["Sound", "Display", "Battery", "Storage", "Network", "Language", "Backup", "Privacy"]


@app.screen
def home(ui):
    names = ["tall", "endless", "classic", "topics", "sideways", "covered"]
    return Page("Lists", *(Button(name.title(), name) for name in names))


@app.screen
def tall(ui):
    rows = [Row(f"Song {n}", go("detail", n)) for n in range(39)]
    return Page("Tall", List([*rows, Row("Song 39", "surprise")]))


@app.screen
def endless(ui):
    return Page("Endless", List(lambda n: Row(f"Story {n}", go("detail", n))))


@app.screen
def classic(ui):
    held = Dialog("Options", buttons=[Item("Close")])
    rows = [Row(f"File {n}", "viewer", on_long_tap=held) for n in range(3)]
    return Page("Classic", List(rows, classic=True))


@app.screen
def topics(ui):
    return Page("Topics", List([Row(f"{topic} 1", topic.lower()) for topic in TOPICS]))


@app.screen
def sideways(ui):
    cards = [Button(f"Card {n}", stay() if n < 4 else "last_card", id="") for n in range(5)]
    pages = Pager(Text("One"), Text("Two"), Button("Third page", "paged"))
    return Page("Sideways", Carousel(cards), pages)


@app.screen
def covered(ui):
    sheet = None if ui.data.get("closed") else Button("Hide", lambda: ui.data.update(closed=True))
    rows = [Button(f"Slot {letter}", effect(letter)) for letter in "ABCDEFGHIJKLMN"]
    return Page("Covered", *rows, overlay=sheet)


@app.screen
def detail(ui, number):
    return Page(f"Number {number}", Text(f"All about {number}"), Button("Like", stay()))


for name in ["surprise", "viewer", "last_card", "paged", *map(str.lower, TOPICS)]:
    app.screens[name] = lambda ui, name=name: Page(name.title(), Text(name))
