"""Shelfmark, for library loans and reading lists. TAPWALK_BUGS switches on loans.toml's bugs."""

import html
import os
from functools import partial
from typing import NamedTuple

from tapwalk_plugins.phone import kit
from tapwalk_plugins.phone.kit import Action, Button, Item, Page, Row, Text, TextField, Ui, go

BUGS = {name.strip() for name in os.environ.get("TAPWALK_BUGS", "").split(",")}
BRANCHES = ("Central", "Riverside", "Mobile library")
MOST_RENEWALS = 2
OFFLINE = kit.Dialog("You are offline", "Connect to the internet, and try again.")


class Book(NamedTuple):
    title: str
    author: str
    blurb: str


BOOKS = (
    Book("Middlemarch", "George Eliot", "Marriage and reform in a Midlands town."),
    Book("The Comedy of Errors", "William Shakespeare", "Two pairs of twins. It all goes wrong."),
    Book("Gulliver's Travels", "Jonathan Swift", "A surgeon is shipwrecked, more than once."),
    Book("Letters from Null Island", "Ada Marsh", "Essays on maps, whose edges are undefined."),
)

app = kit.App(
    "org.example.shelfmark",
    "Shelfmark",
    color="#5e35b1",
    permissions=("CAMERA",),
    data={
        "loans": {0: {"days": 9, "renewals": 0}, 2: {"days": 3, "renewals": 0}},
        "holds": {},
        "lists": [{"name": "Classics", "books": [0]}],
        "reviews": {},
        "branch": BRANCHES[0],
    },
)


def bug(name: str) -> bool:
    return "all" in BUGS or name in BUGS


def guarded(label: str, action: Action, *, enabled: bool = True) -> Button:
    return Button(label, action, on_double_tap=kit.stay(), enabled=enabled)


def book_row(number: int) -> Row:
    return Row(BOOKS[number].title, go("book", number), subtitle=BOOKS[number].author)


def list_name(name: str) -> str:
    return html.escape(name) if bug("list-name-escaped") else name


@app.screen
def home(ui: Ui) -> Page:
    loans = [
        Row(BOOKS[number].title, go("loan", number), subtitle=f"Due in {each['days']} days")
        for number, each in ui.data["loans"].items()
    ]
    return Page(
        "My library",
        kit.Across(guarded("Catalogue", "catalogue"), guarded("Holds", "holds")),
        kit.Across(guarded("Reading lists", "lists"), guarded("Library card", "card")),
        kit.Heading("On loan"),
        *loans,
        actions=[kit.IconButton("settings", "Preferences", "preferences")],
    )


@app.screen
def loan(ui: Ui, number: int) -> Page:
    terms = ui.data["loans"][number]

    def renew() -> Action:
        if not ui.online:
            return OFFLINE
        terms.update(days=terms["days"] + 21, renewals=terms["renewals"] + 1)
        return kit.toast("Renewed for three weeks")

    again = kit.stay()
    if bug("renewed-in-haste"):
        again = kit.crash("java.lang.IllegalStateException: Already executed.")
    left = MOST_RENEWALS - terms["renewals"]
    return Page(
        "Loan",
        kit.Heading(BOOKS[number].title),
        Text(f"Due in {terms['days']} days"),
        Text(f"Renewals left: {left}", muted=True),
        Button("Renew", renew, on_double_tap=again, enabled=left > 0),
        guarded("About this book", go("book", number)),
    )


@app.screen
def catalogue(ui: Ui) -> Page:
    def search() -> Action:
        query = ui.text("query").strip().lower()
        if bug("apostrophe-in-search") and "'" in query:
            return kit.crash("android.database.sqlite.SQLiteException: unrecognized token (code 1)")
        return kit.store(query=query)

    def scan() -> Action:
        if bug("camera-revoked") and ui.data.get("scanned") and not ui.granted("CAMERA"):
            return kit.crash("java.lang.SecurityException: Lacking privileges to access camera")
        found = [kit.store(scanned=True), kit.toast("No barcode in view")]
        return kit.ask("CAMERA", found, kit.toast("Scanning needs the camera"))

    rows = [
        book_row(number)
        for number, each in enumerate(BOOKS)
        if ui.data.get("query", "") in f"{each.title} {each.author}".lower()
    ]
    return Page(
        "Catalogue",
        TextField("Search by title or author", key="query", on_submit=search),
        kit.Across(Button("Search", search), guarded("Scan a barcode", scan)),
        *(rows or [Text("No books found", muted=True)]),
        on_enter=kit.store(query=""),
    )


@app.screen
def book(ui: Ui, number: int) -> Page:
    def hold() -> Action:
        if not ui.online:
            return OFFLINE
        if bug("hold-at-mobile-library") and ui.data["branch"] == BRANCHES[2]:
            return kit.crash("java.lang.IndexOutOfBoundsException: Empty list of pickup desks")
        ui.data["holds"][number] = ui.data["branch"]
        return kit.toast("Hold placed")

    def shelve(books: list[int]) -> Action:
        if number in books:
            return kit.toast("Already on that list")
        books.append(number)
        return kit.toast("Added")

    choices = [Row(each["name"], partial(shelve, each["books"])) for each in ui.data["lists"]]
    held, written = number in ui.data["holds"], ui.data["reviews"].get(number)
    return Page(
        "Book",
        kit.Heading(BOOKS[number].title),
        Text(BOOKS[number].author, muted=True),
        Text(BOOKS[number].blurb),
        guarded("On hold" if held else "Place a hold", hold, enabled=not held),
        guarded("Add to a list", kit.Dialog("Choose a list", *choices, buttons=[Item("Cancel")])),
        guarded("Edit review" if written else "Write a review", go("review", number)),
        Text(written or "You have not reviewed this book", id="my_review"),
    )


@app.screen
def review(ui: Ui, number: int) -> Page:
    key = f"review_{ui.data.get('reloads', 0)}"

    def reload() -> None:
        if bug("review-reloaded"):
            ui.data["reloads"] = ui.data.get("reloads", 0) + 1

    def save() -> Action:
        text = ui.text(key).strip()
        if not 0 < len(text) <= 2000:
            return kit.toast("Write a review of up to 2,000 characters")
        if not (bug("review-with-emoji") and any(ord(letter) > 0xFFFF for letter in text)):
            ui.data["reviews"][number] = text
        return [kit.back(), kit.toast("Review saved")]

    return Page(
        "Review",
        Text(f"{BOOKS[number].title}. Only you can see this.", muted=True),
        TextField("Your review", key=key, id="review", value=ui.data["reviews"].get(number, "")),
        guarded("Save", save),
        on_resume=reload,
    )


@app.screen
def holds(ui: Ui) -> Page:
    fetch = [kit.remember(fetching=True), kit.after(1, kit.remember(fetching=False))]
    if ui.memory.get("fetching", bug("holds-after-kill")):
        return Page("Holds", kit.Spinner(), on_enter=fetch)
    waiting = ui.data["holds"]
    if len(waiting) > 1:
        count = "%1$d holds" if bug("plural-of-holds") else f"{len(waiting)} holds"
    else:
        count = "one hold" if waiting else "no holds"
    rows = [
        Row(BOOKS[number].title, go("book", number), subtitle=f"Collect at {branch}")
        for number, branch in waiting.items()
    ]
    return Page(
        "Holds",
        None if ui.online else Text("You are offline. This is the last list that we saw."),
        Text(f"You have {count}"),
        *rows,
        on_enter=fetch,
    )


@app.screen
def lists(ui: Ui) -> Page:
    shelves = ui.data["lists"]

    def sort_by_latest() -> Action:
        if bug("sorting-empty-lists") and sum(not each["books"] for each in shelves) > 1:
            return kit.crash("java.lang.NullPointerException: ReadingList.lastAdded is null")
        return kit.store(order="latest")

    places = list(range(len(shelves)))
    if ui.data.get("order") == "name":
        places.sort(key=lambda place: shelves[place]["name"].lower())
    elif ui.data.get("order") == "latest":
        places.reverse()
    rows = [
        Row(
            list_name(shelves[place]["name"]),
            go("reading_list", place),
            subtitle=f"Books: {len(shelves[place]['books'])}",
        )
        for place in places
    ]
    return Page(
        "Reading lists",
        kit.List([*rows, kit.Gap(96)]),
        menu=[Item("Sort by name", kit.store(order="name")), Item("Newest first", sort_by_latest)],
        overlay=kit.Fab("add", "New list", "new_list"),
    )


@app.screen
def new_list(ui: Ui) -> kit.Dialog:
    key = f"name_{len(ui.data['lists'])}"  # A new key empties the field for the next list.

    def create() -> Action:
        name = ui.text(key).strip()
        if not 0 < len(name) <= 50:
            return kit.toast("Enter a name of up to 50 characters")
        if any(each["name"].lower() == name.lower() for each in ui.data["lists"]):
            return kit.toast("You already have a list of that name")
        ui.data["lists"].append({"name": name, "books": []})
        return None

    field = TextField("Name", key=key, id="name")
    return kit.Dialog("New list", field, buttons=[Item("Create", create), Item("Cancel")])


@app.screen
def reading_list(ui: Ui, place: int) -> Page:
    shelf = ui.data["lists"][place]
    if bug("list-in-landscape") and ui.landscape:
        return Page(None)
    rows = [book_row(number) for number in shelf["books"]]
    return Page(
        "Reading list",
        kit.Heading(list_name(shelf["name"])),
        *(rows or [Text("This list is empty. Add books from the catalogue.", muted=True)]),
    )


@app.screen
def card(ui: Ui) -> Page:
    def barcode() -> Action:
        if bug("barcode-in-large-font") and ui.font_scale > 1:
            return kit.crash("java.lang.IllegalArgumentException: width and height must be > 0")
        return kit.Dialog("Barcode", kit.Picture("menu", "Barcode of your card", tall=96))

    return Page(
        "Library card",
        kit.Card(Text("Sam Reader", bold=True), Text("Member 20417"), Text(ui.data["branch"])),
        guarded("Show barcode", barcode),
        guarded("Opening hours", kit.open_browser("https://library.example.org/hours")),
    )


@app.screen
def preferences(ui: Ui) -> Page:
    branches = [
        kit.Checkbox(name, kit.store(branch=name), checked=ui.data["branch"] == name)
        for name in BRANCHES
    ]
    return Page(
        "Preferences",
        kit.Heading("Collect holds at"),
        *branches,
        kit.Heading("Notices"),
        kit.Switch("Remind me before a book is due", default=True),
        kit.Switch("Tell me about events"),
    )
