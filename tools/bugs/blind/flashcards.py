"""Recall, a flashcard trainer. flashcards.toml lists the bugs that TAPWALK_BUGS can switch on."""

import html
import itertools
import os
import re
from typing import Any

from tapwalk_plugins.phone.kit import (
    Across,
    Action,
    App,
    Button,
    Checkbox,
    Dialog,
    Fab,
    Heading,
    IconButton,
    Item,
    List,
    Page,
    Picture,
    Row,
    Spinner,
    Switch,
    Text,
    TextField,
    Ui,
    after,
    ask,
    back,
    crash,
    go,
    pick_photo,
    replace,
    stay,
    store,
    toast,
)

Saved = dict[str, Any]
"""A record, or a screen's argument, which like a Bundle outlives a rotation and the process."""

SEEDS = {
    "Spanish": {"la ventana": "the window", "el puente": "the bridge"},
    "Capitals": {"Peru": "Lima", "Kenya": "Nairobi", "Norway": "Oslo", "Nepal": "Kathmandu"},
}
DECKS = [
    {"name": name, "limit": 20, "cards": [{"front": q, "back": a} for q, a in cards.items()]}
    for name, cards in SEEDS.items()
]
HELP = (
    'A card from another app may read "undefined" or "{{Front}}": edit it and type the text again. '
    'If a backup stops with "Error: disk I/O error", free some space on the phone.'
)
OPENINGS = itertools.count()

app = App("org.example.recall", "Recall", permissions=("RECORD_AUDIO",), data={"decks": DECKS})


class InstantiationException(Exception):
    """Raised while a screen is built, where there is no action that could crash."""


def has(bug: str) -> bool:
    return bool({"all", bug} & set(os.environ.get("TAPWALK_BUGS", "").split(",")))


def ask_for_name(ui: Ui, deck: Saved | None) -> Action:
    key = f"name{next(OPENINGS)}"  # Or the field would hold what was typed the last time.
    ui.page[key] = True
    return go("name_deck", deck, key)


@app.screen
def decks(ui: Ui) -> Page:
    rows = [
        Row(each["name"], go("deck", each), subtitle=f"Cards: {len(each['cards'])}")
        for each in ui.data["decks"]
    ]
    names = ("Statistics", "Settings", "Backup")
    return Page(
        "Decks",
        List(rows),
        actions=[IconButton("search", "Find cards", go("find", {}))],
        menu=[*(Item(name, name.lower()) for name in names), Item("Help", "help_page")],
        overlay=Fab("add", "New deck", lambda: ask_for_name(ui, None)),
    )


@app.screen
def name_deck(ui: Ui, deck: Saved | None, key: str) -> Dialog:
    if deck and key not in ui.page and has("rename-rotation"):
        raise InstantiationException("RenameDeckDialog: could not find Fragment constructor")

    def save() -> Action:
        name = ui.text(key).strip()
        if not name or any(each["name"] == name for each in ui.data["decks"] if each is not deck):
            return Dialog("Choose another name", "A deck needs a name that no other deck has.")
        if deck:
            return lambda: deck.update(name=name)
        return lambda: ui.data["decks"].append({"name": name, "limit": 20, "cards": []})

    field = TextField("Deck name", key=key, id="name", value=deck["name"] if deck else "")
    buttons = [Item("Save", save), Item("Cancel")]
    return Dialog("Rename deck" if deck else "New deck", field, buttons=buttons)


@app.screen
def deck(ui: Ui, deck: Saved) -> Page:
    def begin() -> Action:
        if deck["cards"]:
            return go("study", deck["cards"][: deck["limit"]], {"place": 0, "right": 0})
        if has("study-empty-deck"):
            return crash("java.util.NoSuchElementException: List is empty.")
        return Dialog("Nothing to study", "Add a card to this deck first.")

    limit = "%1$d" if deck["limit"] != 20 and has("limit-placeholder") else deck["limit"]
    rows = [Row(each["front"], go("card", deck, each)) for each in deck["cards"]]
    return Page(
        "Deck",
        Heading(deck["name"]),
        Text(f"Up to {limit} cards a session", muted=True),
        Across(Button("Study", begin), Button("Add card", go("editor", deck, None, {}))),
        List(rows) if rows else Text("This deck has no cards."),
        menu=[
            Item("Rename", lambda: ask_for_name(ui, deck)),
            Item("Deck options", go("options", deck, {})),
        ],
    )


@app.screen
def card(ui: Ui, deck: Saved, card: Saved) -> Page:
    front = card["front"]
    if has("front-as-html"):
        front = html.unescape(re.sub(r"</?[a-zA-Z][^>]*>", "", front))
    too_large = crash("java.lang.RuntimeException: Canvas: trying to draw too large bitmap")
    sure = [Item("Delete", [lambda: deck["cards"].remove(card), back()]), Item("Cancel")]
    return Page(
        "Card",
        Text(front, size=24, bold=True),
        Text(card["back"], size=20),
        Text(f"Hint: {card['hint']}", muted=True) if card.get("hint") else None,
        Text("Marked as difficult", muted=True) if card.get("difficult") else None,
        Picture("camera", card["picture"], tall=96) if card.get("picture") else None,
        Button("Practise saying it", go("pronounce", card, {}), style="tonal"),
        actions=[IconButton("edit", "Edit", go("editor", deck, card, dict(card)))],
        menu=[Item("Delete card", Dialog("Delete this card?", buttons=sure))],
        on_enter=too_large if card.get("picture") and has("card-with-picture") else None,
    )


@app.screen
def editor(ui: Ui, deck: Saved, card: Saved | None, draft: Saved) -> Page:
    ticks = ui.page if has("difficult-rotation") else draft
    difficult = ticks.get("difficult", draft.get("difficult", False))

    def save() -> Action:
        typed = {key: ui.text(key).strip() for key in ("front", "back", "hint")}
        if not (typed["front"] and typed["back"]):
            return Dialog("Card incomplete", "Fill in both the front and the back.")
        if card and has("edited-hint-dropped"):
            del typed["hint"]
        values = {**typed, "difficult": difficult, "picture": draft.get("picture")}
        if card:
            card.update(values)
        else:
            deck["cards"].append(values)
        return [toast("Card saved"), back()]

    def attach(name: str) -> None:
        draft["picture"] = name

    return Page(
        "Edit card" if card else "New card",
        *(TextField(key.title(), value=draft.get(key, "")) for key in ("front", "back", "hint")),
        Checkbox("Difficult", lambda: ticks.update(difficult=not difficult), checked=difficult),
        Row("Add picture", pick_photo(attach), subtitle=draft.get("picture") or "", icon="camera"),
        Button("Save", save, on_double_tap=stay()),
    )


@app.screen
def pronounce(ui: Ui, card: Saved, saved: Saved) -> Page:
    def record() -> Action:
        if ui.data.get("asked") and not ui.granted("RECORD_AUDIO") and has("microphone-revoked"):
            return crash("java.lang.SecurityException: AudioRecord needs RECORD_AUDIO")
        takes = saved.get("takes", 0) + 1
        taken: Action = [store(asked=True), lambda: saved.update(takes=takes)]
        return ask("RECORD_AUDIO", taken, Dialog("No microphone", "Allow it to record yourself."))

    count = Text(f"Attempts: {saved.get('takes', 0)}", muted=True)
    return Page("Pronunciation", Text(card["front"], size=24), count, Button("Record", record))


@app.screen
def study(ui: Ui, cards: list[Saved], saved: Saved) -> Page:
    current, is_last = cards[saved["place"]], saved["place"] == len(cards) - 1

    def answer(points: int) -> Action:
        ui.data["reviews"] = ui.data.get("reviews", 0) + 1
        saved.update(right=saved["right"] + points, place=saved["place"] + (not is_last))
        saved["turned"] = False
        return replace("results", saved["right"], len(cards)) if is_last else None

    overrun = crash("java.lang.ArrayIndexOutOfBoundsException: Scheduler.answerCard past the end")
    again = overrun if is_last and has("last-answer-twice") else stay()
    grades = Across(
        Button("Again", lambda: answer(0), style="tonal", on_double_tap=again),
        Button("Good", lambda: answer(1), on_double_tap=again),
    )
    turn = Button("Show answer", lambda: saved.update(turned=True), on_double_tap=stay())
    return Page(
        None if ui.data.get("full_screen_study") else "Study",
        Heading(f"Card {saved['place'] + 1} of {len(cards)}"),
        Text(current["front"], size=28, align="center"),
        *([Text(current["back"], align="center"), grades] if saved.get("turned") else [turn]),
    )


@app.screen
def results(ui: Ui, right: int, total: int) -> Page:
    body = [Heading("Session finished"), Text(f"You knew {right} of {total}.", size=22)]
    if ui.data.get("full_screen_study") and has("full-screen-results"):
        return Page(None, *body, on_back=stay())
    return Page("Results", *body)


@app.screen
def options(ui: Ui, deck: Saved, saved: Saved) -> Page:
    def save() -> Action:
        if not re.fullmatch(r"[1-9][0-9]{0,3}", limit := ui.text("limit").strip()):
            return lambda: saved.update(refused=True)
        return [lambda: deck.update(limit=int(limit)), toast("Options saved"), back()]

    return Page(
        "Deck options",
        Heading("Session size"),
        TextField("Cards a session", key="limit", value=str(deck["limit"])),
        Text("Error: enter a number from 1 to 9999.") if saved.get("refused") else None,
        Button("Save", save, on_double_tap=stay()),
    )


@app.screen
def find(ui: Ui, saved: Saved) -> Page:
    def search() -> Action:
        if "'" in ui.text(box) and has("search-apostrophe"):
            return crash("android.database.sqlite.SQLiteException: unrecognized token")
        return lambda: saved.update(query=ui.text(box).strip().lower())

    def clear() -> None:
        saved.update(query="", cleared=saved.get("cleared", 0) + 1)

    box = f"search{saved.get('cleared', 0)}"  # A new key empties the box.
    rows = [
        Row(each["front"], go("card", owner, each), subtitle=owner["name"])
        for owner in ui.data["decks"]
        for each in owner["cards"]
        if saved.get("query", "") in f"{each['front']} {each['back']}".lower()
    ]
    return Page(
        "Find cards",
        TextField("Search cards", key=box, id="query", on_submit=search),
        Across(Button("Search", search), Button("Clear", clear, style="text")),
        List(rows) if rows else Text("No cards match."),
    )


@app.screen
def statistics(ui: Ui) -> Page:
    if ui.landscape and has("statistics-landscape"):
        return Page(None)
    reviews = Text(f"Cards reviewed: {ui.data.get('reviews', 0)}")
    return Page("Statistics", Picture("chart", "Reviews by day", tall=120), reviews)


@app.screen
def settings(ui: Ui) -> Page:
    return Page("Settings", Switch("Full screen study"), Switch("Daily reminder"), Switch("Sounds"))


@app.screen
def backup(ui: Ui) -> Page:
    def begin() -> Action:
        if len(ui.text("password")) < 6:
            return Dialog("Password too short", "Use at least 6 characters.")
        if not ui.online:
            return Dialog("No connection", "You are offline. Backups need a network.")
        done: Action = [store(backed_up=True), lambda: ui.memory.pop("busy", None)]
        return [lambda: ui.memory.update(busy=True), after(2.5, done, real_time=True)]

    return Page(
        "Backup",
        Text("You have a backup." if ui.data.get("backed_up") else "You have no backup yet."),
        TextField("Backup password", key="password", password=True, saved=False),
        Spinner() if ui.memory.get("busy") else Button("Back up now", begin, on_double_tap=stay()),
        on_enter=lambda: ui.memory.pop("busy", None),  # Leaving the page cancelled the last one.
    )


@app.screen
def help_page(ui: Ui) -> Page:
    return Page("Help", Heading("Errors and what to do about them"), Text(HELP))
