"""The screens about plants."""

from __future__ import annotations

from tapwalk_plugins.phone.apps.demo.chart import BarChart
from tapwalk_plugins.phone.apps.demo.content import (
    AMBER,
    BLUE,
    GREEN,
    GUIDES,
    PLANTS,
    ROOMS,
    Guide,
    Plant,
)
from tapwalk_plugins.phone.kit import (
    Across,
    Action,
    Button,
    Card,
    Checkbox,
    Dialog,
    Divider,
    Drawer,
    Dropdown,
    Fab,
    Gap,
    Heading,
    IconButton,
    Item,
    List,
    Page,
    Picture,
    Row,
    Tabs,
    Text,
    TextField,
    Ui,
    Widget,
    ask,
    back,
    crash,
    effect,
    go,
    restart,
    store,
    toast,
)

_DRAWER = Drawer(
    Item("Calendar", "calendar", icon="calendar"),
    Item("Statistics", "statistics", icon="chart"),
    Divider(),
    Item("Account", "account", icon="person"),
    Item("Settings", "settings", icon="settings"),
    Item("Help", "help_centre", icon="help"),
    title="Sprout",
    subtitle="Happy plants, on schedule",
)


def home(ui: Ui) -> Page:
    plants = sorted(PLANTS, key=lambda each: each.name) if ui.data.get("by_name") else PLANTS
    sort = Dialog(
        "Sort plants",
        Row("By date added", store(by_name=False), icon="calendar"),
        Row("By name", store(by_name=True), icon="edit"),
        buttons=[Item("Cancel")],
    )
    return Page(
        "Sprout",
        Tabs({"Today": _today(), "Plants": List([*map(_row, plants)]), "Guides": _guides()}),
        drawer=_DRAWER,
        actions=[IconButton("search", "Search", "search")],
        menu=[Item("Sort plants", sort), Item("About", "about")],
        overlay=Fab("add", "Add a plant", "add_plant"),
        on_enter=restart("welcome") if ui.data.get("signed_out") else None,
    )


def _today() -> list[Widget]:
    return [
        Gap(10),
        Card(
            Text("Good morning", size=24, bold=True),
            Text("Four of your plants are thirsty today.", muted=True),
        ),
        Across(_figure("21°C", "Indoors", AMBER), _figure("48%", "Humidity", BLUE)),
        Heading("Needs water"),
        *map(_row, PLANTS[:4]),
        Heading("Tip of the day"),
        Text("Turn each pot weekly, so it grows straight.", muted=True),
    ]


def _guides() -> list[Widget]:
    cards = (
        Card(
            Picture(each.icon, color=each.color, tall=104),
            Text(each.title, size=18, bold=True, id="title"),
            Text(each.summary, size=14, muted=True, id="summary"),
            color=each.color,
            on_tap=go("guide", each),
        )
        for each in GUIDES
    )
    return [Gap(10), *cards]


def _row(each: Plant) -> Row:
    subtitle = f"{each.room}, every {each.days_between_waterings} days"
    return Row(
        each.name, go("plant", each), subtitle=subtitle, icon="leaf", badge=each.color, id="plant"
    )


def _figure(value: str, caption: str, color: str) -> Card:
    return Card(
        Text(value, size=26, bold=True, color=color, id="value"),
        Text(caption, size=14, muted=True, id="caption"),
        color=color,
    )


def plant(ui: Ui, shown: Plant) -> Page:
    water = Dialog(
        "Mark as watered?",
        f"The next reminder will come in {shown.days_between_waterings} days.",
        buttons=[Item("Watered", [effect("watered"), toast("Nicely done")]), Item("Not yet")],
    )
    return Page(
        "Plant",
        Gap(8),
        Picture("leaf", "Photo of the plant", color=shown.color, tall=220),
        Text(shown.name, size=28, bold=True, id="name"),
        Text(shown.room, muted=True, id="room"),
        Gap(8),
        Across(
            _figure(f"{shown.days_between_waterings} days", "Between waterings", BLUE),
            _figure("Bright", "Indirect light", AMBER),
        ),
        Gap(12),
        Button("Water now", water),
        Button("Take a photo", ask("CAMERA", "camera", toast("No camera access")), style="tonal"),
    )


def camera(ui: Ui) -> Page:
    # The layout for landscape lacks a view that the code expects.
    failure = crash("java.lang.NullPointerException: findViewById(R.id.flash) must not be null")
    capture: Action = (
        failure if ui.landscape else [effect("photo-taken"), toast("Photo saved"), back()]
    )
    return Page(
        "Growth photo",
        Gap(8),
        Picture("camera", "Viewfinder", color="#37474f", tall=400),
        Text("Use the same spot each time to see it grow.", muted=True, align="center"),
        Gap(12),
        Button("Capture", capture),
    )


def guide(ui: Ui, shown: Guide) -> Page:
    return Page(
        "Guide",
        Gap(8),
        Picture(shown.icon, color=shown.color, tall=220),
        Text(shown.title, size=28, bold=True, id="title"),
        Text(shown.advice, size=17, muted=True, id="body"),
        Gap(12),
        Button("This was useful", toast("Thank you"), style="tonal"),
    )


def add_plant(ui: Ui) -> Page:
    def save() -> Action:
        if not ui.text("plant_name"):
            return Dialog("Name missing", "Give your plant a name before you save it.")
        return [effect("plant-added"), toast("Plant added"), back()]

    return Page(
        "Add a plant",
        Heading("About the plant"),
        TextField("Plant name"),
        TextField("Notes"),
        Heading("Where it lives"),
        Dropdown("Room", ROOMS),
        Checkbox("Remind me to water it", default=True),
        Button("Save", save),
    )


def search(ui: Ui) -> Page:
    query = ui.text("search_plants").casefold()
    found = [each for each in PLANTS if query in each.name.casefold()] if query else PLANTS[:3]
    return Page(
        "Search",
        Gap(10),
        TextField("Search plants"),
        Heading("Results" if query else "Recently viewed"),
        List([*map(_row, found)]),
    )


def calendar(ui: Ui) -> Page:
    week = {"Tomorrow": PLANTS[4:6], "This weekend": PLANTS[6:8], "Next week": PLANTS[8:10]}
    return Page(
        "Calendar",
        *(part for day, due in week.items() for part in (Heading(day), *map(_row, due))),
    )


def statistics(ui: Ui) -> Page:
    waterings = {"Apr": 34, "May": 47, "Jun": 62, "Jul": 78, "Aug": 69, "Sep": 45}
    return Page(
        "Statistics",
        Gap(10),
        Across(
            _figure(str(len(PLANTS)), "Plants", GREEN),
            _figure(str(sum(waterings.values())), "Waterings", BLUE),
        ),
        Heading("Waterings by month"),
        BarChart("Waterings by month", waterings),
        Gap(12),
        # There was no last year, so the comparison divides by its total of 0.
        Button("Compare years", crash("java.lang.ArithmeticException: divide by zero")),
    )


SCREENS = (home, plant, camera, guide, add_plant, search, calendar, statistics)
