"""A short obstacle course for strategies: a loop, a corridor, a dialog, a long list and a crash."""

from __future__ import annotations

from tapwalk_plugins.phone.kit import (
    App,
    Button,
    Dialog,
    Item,
    List,
    Page,
    Row,
    Text,
    TextField,
    Ui,
    crash,
    effect,
    go,
    replace,
)

app = App("org.tapwalk.course", "Course")


@app.screen
def home(ui: Ui) -> Page:
    return Page(
        "Course",
        Button("Corridor", "corridor"),
        Button("Form", "form"),
        Button("Shelf", "shelf"),
        Button("Sign out", effect("signed-out")),
        menu=[Item("Break", crash("java.lang.IllegalStateException: planted"))],
    )


@app.screen
def corridor(ui: Ui) -> Page:
    return Page("Corridor", Button("Stairs", "stairs"))


@app.screen
def stairs(ui: Ui) -> Page:
    return Page("Stairs", Button("Round again", replace("corridor")), Button("Attic", "attic"))


@app.screen
def attic(ui: Ui) -> Page:
    return Page("Attic", Button("Look", Dialog("Dust", buttons=[Item("Close")])))


@app.screen
def form(ui: Ui) -> Page:
    return Page("Form", TextField("Name"), Button("Save", "thanks", enabled=bool(ui.text("name"))))


@app.screen
def thanks(ui: Ui) -> Page:
    return Page("Thanks", Text("It is saved."))


@app.screen
def shelf(ui: Ui) -> Page:
    return Page("Shelf", List([Row(f"Book {n}", go("book", n)) for n in range(1, 21)]))


@app.screen
def book(ui: Ui, number: int) -> Page:
    return Page("Book", Text(f"It has {number * 10} pages."))
