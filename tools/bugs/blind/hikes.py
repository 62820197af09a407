"""Cairn, a hiking log. hikes.toml lists the bugs that TAPWALK_BUGS can switch on."""

import os
import re
from functools import partial
from typing import Any

from tapwalk_plugins.phone.kit import (
    Across,
    Action,
    App,
    Button,
    Checkbox,
    Dialog,
    Drawer,
    Dropdown,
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
    Tabs,
    Text,
    TextField,
    Ui,
    after,
    ask,
    back,
    crash,
    go,
    pick_file,
    stay,
    toast,
)

Saved = dict[str, Any]
"""A record, or a screen's argument, which like a Bundle outlives a rotation and the process."""

GRADES = ["Easy", "Moderate", "Hard"]
FRESH = {
    "hikes": [
        {"name": "Heron Lake loop", "km": "8.4", "grade": "Easy", "remarks": "Muddy by the dam."},
        {"name": "Windy Saddle", "km": "15", "grade": "Hard", "remarks": ""},
    ],
    "gear": {"Water": False, "Rain jacket": False, "Head torch": False},
    "regions": [],
    "contact": {},
}
HELP = {
    "GPS error: no fix": "Move away from cliffs and trees, and wait for a minute.",
    "Import failed: unexpected end of file": "The track was cut short. Export it again.",
    "Altitude shows NaN": "Some watches write this when they have no barometer. It is harmless.",
}
OFFLINE = "You are offline. Try again when you have a signal."
LOCATION = "ACCESS_FINE_LOCATION"

app = App("org.example.cairn", "Cairn", color="#8a5a2b", permissions=(LOCATION,), data=FRESH)


def has(bug: str) -> bool:
    return bool({"all", bug} & set(os.environ.get("TAPWALK_BUGS", "").split(",")))


def distance(ui: Ui, km: str) -> str:
    if not km:
        return "null km" if has("distance-null") else "Distance not set"
    return f"{float(km) * 0.621:.1f} mi" if ui.data.get("use_miles") else f"{km} km"


@app.screen
def hikes(ui: Ui) -> Page:
    def picked(name: str) -> Action:
        if has("import-track"):
            return crash("java.io.FileNotFoundException: /document/msf:31 (No such file)")
        return Dialog("Not a track", f"{name} holds no track. Choose a GPX file.")

    denied = Dialog("Location is off", "Allow location to record a hike.")
    drawer = Drawer(
        Item("Record a hike", ask(LOCATION, go("recording", {}), denied), icon="next"),
        Item("Packing list", go("packing", {}), icon="check"),
        Item("Offline maps", "offline_maps", icon="down"),
        Item("Settings", "settings", icon="settings"),
        Item("Help", "help_page", icon="help"),
        title="Cairn",
    )
    rows = [Row(each["name"], go("hike", each), icon="leaf") for each in ui.data["hikes"]]
    return Page(
        "Hikes",
        List(rows) if rows else Text("No hikes yet."),
        drawer=drawer,
        actions=[IconButton("search", "Search", "search")],
        menu=[Item("Import track", pick_file(picked))],
        overlay=Fab("add", "New hike", go("hike_form", None, {})),
    )


@app.screen
def search(ui: Ui) -> Page:
    found = [each for each in ui.data["hikes"] if ui.text("query").lower() in each["name"].lower()]
    rows = [Row(each["name"], go("hike", each)) for each in found]
    box = TextField("Search hikes", key="query", saved=False)
    return Page("Search", box, List(rows) if rows else Text("No hikes match."))


@app.screen
def hike(ui: Ui, hike: Saved) -> Page:
    sure = [Item("Delete", [lambda: ui.data["hikes"].remove(hike), back()]), Item("Cancel")]
    return Page(
        "Hike",
        Text(hike["name"], size=22, bold=True),
        Across(Text(distance(ui, hike["km"])), Text(hike["grade"])),
        Text(hike["remarks"] or "No remarks.", muted=True),
        Row("Map", "trail_map", icon="home"),
        Row("Weather", go("weather", {}), icon="sun"),
        actions=[IconButton("edit", "Edit", go("hike_form", hike, dict(hike)))],
        menu=[Item("Delete hike", Dialog("Delete this hike?", buttons=sure))],
    )


@app.screen
def hike_form(ui: Ui, hike: Saved | None, draft: Saved) -> Page:
    def key(name: str) -> str:
        return f"{name}{draft.get('loads', '')}"  # A new key puts the stored text back.

    def reload() -> None:
        if hike and has("edits-reloaded-on-return"):
            draft["loads"] = draft.get("loads", 0) + 1

    def typed() -> Saved | None:
        values = {name: ui.text(key(name)).strip() for name in ("name", "km", "remarks")}
        if not values["name"] or not re.fullmatch(r"([0-9]{1,4}(\.[0-9]{1,2})?)?", values["km"]):
            return None
        dropped = not hike and has("difficulty-dropped")
        return {**values, "grade": GRADES[0] if dropped else ui.text("difficulty")}

    def write() -> None:
        if (values := typed()) and hike:
            hike.update(values)
        elif values:
            ui.data["hikes"].append(values)

    def save() -> Action:
        if not typed():
            return Dialog("Cannot save", "Give a name. A distance must be a number, such as 12.5.")
        return [write, toast("Hike saved"), back()]

    def field(hint: str, name: str) -> TextField:
        return TextField(hint, key=key(name), id=name, value=draft.get(name, ""))

    return Page(
        "Edit hike" if hike else "New hike",
        field("Name", "name"),
        field("Distance in km", "km"),
        field("Remarks", "remarks"),
        Dropdown("Difficulty", sorted(GRADES, key=lambda grade: grade != draft.get("grade"))),
        Button("Save", save, on_double_tap=write if has("hike-twice") else stay()),
        on_resume=reload,
    )


@app.screen
def trail_map(ui: Ui) -> Page:
    def draw() -> Action:
        if ui.dark_mode and has("map-in-dark-mode"):
            return crash("android.content.res.Resources$NotFoundException: raw/map_style_night")
        return None

    def profile() -> Action:
        if ui.data.get("use_miles") and has("profile-in-miles"):
            return crash("java.util.IllegalFormatConversionException: d != java.lang.Double")
        climb = "1,380 ft" if ui.data.get("use_miles") else "420 m"
        return Dialog("Elevation profile", Picture("chart", tall=96), f"Total climb: {climb}")

    return Page(
        "Map",
        Picture("leaf", "Map of the trail", tall=120),
        Switch("Contour lines", default=True),
        Button("Elevation profile", profile, style="tonal"),
        on_enter=draw,
    )


@app.screen
def weather(ui: Ui, saved: Saved) -> Page:
    def answer() -> None:
        if ui.online or not has("weather-offline"):
            saved["status"] = "ready" if ui.online else "offline"

    load: Action = [saved.clear, after(1, answer)]
    if "status" not in saved:
        return Page("Weather", Spinner(), on_enter=load, on_resume=load)
    if saved["status"] == "offline":
        return Page("Weather", Text(OFFLINE), Button("Try again", load))
    days = Tabs(
        {
            "Today": [Picture("sun", "Sunny"), Text("14 to 19 degrees, light wind")],
            "Tomorrow": [Picture("drop", "Showers"), Text("9 to 13 degrees, gusts on the ridge")],
            "Warnings": [Text("There are no warnings.")],
        }
    )
    return Page("Weather", days)


@app.screen
def recording(ui: Ui, saved: Saved) -> Page:
    def finish() -> Action:
        if saved.get("was_away") and has("finish-after-return"):
            return crash("java.lang.IllegalArgumentException: Receiver not registered: GpsReceiver")
        name = f"Recorded hike {len(ui.data['hikes']) + 1}"
        ui.data["hikes"].append({"name": name, "km": "0.1", "grade": "Easy", "remarks": ""})
        return [toast("Hike saved"), back()]

    start = ask(LOCATION, lambda: saved.update(running=True))
    running = saved.get("running", False)
    return Page(
        "Record a hike",
        Text("Recording your route." if running else "Ready when you are.", size=22),
        Button("Finish", finish, on_double_tap=stay())
        if running
        else Button("Start", start, on_double_tap=stay()),
        on_resume=lambda: saved.update(was_away=running),
    )


@app.screen
def packing(ui: Ui, saved: Saved) -> Page:
    gear, box = ui.data["gear"], f"item{saved.get('added', 0)}"  # A new key empties the box.

    def tick(name: str) -> Action:
        if "adapter" not in ui.page and has("tick-after-rotation"):
            return crash("kotlin.UninitializedPropertyAccessException: lateinit property adapter")
        return lambda: gear.update({name: not gear[name]})

    def add() -> Action:
        name = ui.text(box).strip()
        if name in gear and has("same-item-twice"):
            return crash("android.database.sqlite.SQLiteConstraintException: UNIQUE: gear.name")
        if not name or name in gear:
            return Dialog("Not added", "Type the name of something that is not on the list yet.")
        gear[name] = False
        return lambda: saved.update(added=saved.get("added", 0) + 1)

    return Page(
        "Packing list",
        TextField("New item", key=box, id="item", on_submit=add),
        Button("Add", add, style="tonal", on_double_tap=stay()),
        List([Checkbox(x, partial(tick, x), checked=on, id="packed") for x, on in gear.items()]),
        on_enter=lambda: ui.page.update(adapter=True),
    )


@app.screen
def offline_maps(ui: Ui) -> Page:
    stored = ui.data["regions"]

    def download(region: str) -> Action:
        if region in stored:
            return Dialog(region, "This map is on your phone already.")
        if not ui.online:
            return Dialog("No connection", OFFLINE)
        if stored and has("second-map-fails"):
            return Dialog("Download", "Something went wrong.")
        return lambda: stored.append(region)

    rows = [
        Row(name, partial(download, name), subtitle="Stored" if name in stored else size)
        for name, size in {"Lakes": "48 MB", "High Moors": "31 MB", "West Coast": "72 MB"}.items()
    ]
    return Page("Offline maps", Text("Tap a region to download it.", muted=True), *rows)


@app.screen
def settings(ui: Ui) -> Page:
    name = ui.data["contact"].get("name", "Not set")
    return Page(
        "Settings",
        Switch("Use miles"),
        Switch("Keep screen on"),
        Row("Emergency details", "emergency", subtitle=name, icon="person"),
    )


@app.screen
def emergency(ui: Ui) -> Page:
    contact = ui.data["contact"]

    def save() -> Action:
        name, phone = ui.text("name").strip(), ui.text("phone").strip()
        if not name or not re.fullmatch(r"\+?[0-9 ()-]{3,20}", phone):
            return Dialog("Invalid details", "Give a name, and a phone number in digits.")
        return [lambda: contact.update(name=name, phone=phone), toast("Details saved"), back()]

    return Page(
        "Emergency details",
        TextField("Name", value=contact.get("name", "")),
        TextField("Phone", value=contact.get("phone", "")),
        Button("Save", save, on_double_tap=stay()),
    )


@app.screen
def help_page(ui: Ui) -> Page:
    parts = [part for said, cure in HELP.items() for part in (Heading(f'"{said}"'), Text(cure))]
    return Page("Help", Text("What the error messages mean", bold=True), *parts)
