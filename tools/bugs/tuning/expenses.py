"""A record of spending. TAPWALK_BUGS switches on the bugs that expenses.toml lists."""

import os
import re

from tapwalk_plugins.phone.kit import (
    Action,
    App,
    Button,
    Checkbox,
    Dialog,
    Dropdown,
    Fab,
    Item,
    List,
    Page,
    Row,
    Spinner,
    Switch,
    Text,
    TextField,
    Ui,
    after,
    back,
    crash,
    go,
    pick_file,
    remember,
    stay,
    store,
    toast,
)

SEED = [{"what": "Bus pass", "cost": 30.0, "kind": "Travel"}]
KINDS = ["Food", "Travel", "Home"]
app = App("org.example.expenses", "Pennies", data={"entries": SEED, "goals": [], "coffees": 0})


def has(bug: str) -> bool:
    return not {"all", bug}.isdisjoint(os.environ.get("TAPWALK_BUGS", "").split(","))


@app.screen
def overview(ui: Ui) -> Page:
    places = {
        "Entries": "entries",
        "Goals": "goals",
        "Report": "report",
        "Coffee tally": "tally",
        "Import": "importer",
        "Rates": "rates",
        "Settings": "settings",
    }
    return Page(
        "Pennies", *(Button(label, screen, style="tonal") for label, screen in places.items())
    )


@app.screen
def entries(ui: Ui) -> Page:
    def options(entry: dict[str, object]) -> Action:
        def pin() -> Action:
            if has("pin-rotation") and "held" not in ui.page:
                return crash("java.lang.NullPointerException: selectedEntry")
            return toast("Pinned")

        ui.page["held"] = entry
        return Dialog("Entry options", Row("Pin to top", pin), buttons=[Item("Cancel")])

    rows = [
        Row(
            each["what"][:30],
            go("entry", each),
            subtitle=each["kind"],
            on_long_tap=lambda each=each: options(each),
            id="entry",
        )
        for each in ui.data["entries"]
    ]
    return Page("Entries", List(rows), overlay=Fab("add", "Add an entry", "new_entry"))


@app.screen
def entry(ui: Ui, shown: dict[str, object]) -> Page:
    what = str(shown["what"])[:60]
    if has("escaped-twice"):
        what = what.replace("&", "&amp;").replace('"', "&quot;").replace("<", "&lt;")
    return Page("Entry", Text(what, size=22, id="what"), Text(f"Cost: {shown['cost']}", id="cost"))


@app.screen
def new_entry(ui: Ui) -> Page:
    def save() -> Action:
        what, typed = ui.text("description"), ui.text("cost")
        if has("spaces") and what and not what.strip():
            return crash("java.util.NoSuchElementException: Char sequence is empty")
        if not what.strip() or not re.fullmatch(r"\d+(\.\d+)?", typed):
            return toast("Give a description and a cost")
        if len(typed) > 9:
            return (
                crash("java.lang.ArithmeticException: Overflow")
                if has("huge-cost")
                else toast("Too much")
            )
        ui.data["entries"].append({"what": what, "cost": float(typed), "kind": ui.text("kind")})
        return back()

    kept = ui.page if has("repeats-rotation") else ui.data
    repeats = bool(kept.get("repeats"))
    return Page(
        "New entry",
        TextField("Description"),
        TextField("Cost"),
        Dropdown("Kind", KINDS),
        Checkbox("Every month", lambda: kept.update(repeats=not repeats), checked=repeats),
        Button("Save", save, on_double_tap=stay()),
    )


@app.screen
def goals(ui: Ui) -> Page:
    rows = [
        Row(name[:30], go("goal", weeks), subtitle="Goal", id="goal")
        for name, weeks in ui.data["goals"]
    ]
    chart = crash("java.lang.IllegalArgumentException: too many series")
    is_full = has("three-goals") and len(rows) >= 3
    return Page(
        "Goals",
        List(rows) if rows else Text("No goals yet"),
        menu=[Item("Compare", chart if is_full else toast("All on track"))],
        overlay=Fab("add", "Add a goal", "new_goal"),
    )


@app.screen
def new_goal(ui: Ui) -> Page:
    def add() -> Action:
        weeks = ui.text("weeks")
        is_valid = weeks.isdecimal() and len(weeks) < 4 and (int(weeks) > 0 or has("zero-weeks"))
        if not (ui.text("name").strip() and is_valid):
            return toast("Give a name, and from 1 to 999 weeks")
        ui.data["goals"].append((ui.text("name"), int(weeks)))
        return back()

    on_resume = back() if has("goal-resume") else None
    return Page(
        "New goal",
        TextField("Name"),
        TextField("Weeks"),
        Button("Create", add, on_double_tap=stay()),
        on_resume=on_resume,
    )


@app.screen
def goal(ui: Ui, weeks: int) -> Page:
    return Page("Goal", Text(f"Each week: {round(100 / weeks) if weeks else 'NaN'}", id="weekly"))


@app.screen
def report(ui: Ui) -> Page:
    def by_week() -> Action:
        if has("week-start") and ui.data.get("week_starts") == "Sunday":
            return crash("java.time.DateTimeException: Invalid value for DayOfWeek: 0")
        return Dialog("By week", "Most was spent in the first week.")

    def details() -> Action:
        return "breakdown"

    return Page(
        "Report",
        Text(f"{len(ui.data['entries'])} entries"),
        Button("By week", by_week),
        Button("Breakdown", details, on_double_tap=details if has("opened-twice") else stay()),
    )


@app.screen
def breakdown(ui: Ui) -> Page:
    trace = "java.lang.IllegalStateException: no kinds\n\tat org.example.Chart.draw(Chart.kt:12)"
    return Page(
        "Breakdown", Text(trace if has("trace") and ui.data.get("hide_cents") else "Mostly travel")
    )


@app.screen
def tally(ui: Ui) -> Page:
    def add() -> Action:
        ui.memory["added"] = ui.memory.get("added", 0) + 1
        if has("fourth-coffee") and ui.memory["added"] > 3:
            return crash("java.lang.ArrayIndexOutOfBoundsException: length=3; index=3")
        return store(coffees=ui.data["coffees"] + 1)

    return Page(
        "Coffee tally", Text(f"Cups: {ui.data['coffees']}", id="cups"), Button("One more", add)
    )


@app.screen
def importer(ui: Ui) -> Page:
    def read() -> Action:
        if "file" not in ui.memory:
            return toast("Choose a file first")
        return toast("Something went wrong" if has("import-fails") else "Imported")

    chosen = ui.memory.get("file", "No file")
    return Page(
        "Import",
        Text(chosen, id="file"),
        Button("Choose a file", pick_file(lambda name: remember(file=name))),
        Button("Read it", read),
    )


@app.screen
def rates(ui: Ui) -> Page:
    kept = ui.page if has("rates-rotation") else ui.data
    load = after(1, lambda: kept.update(has_rates=True))
    return Page(
        "Rates",
        Text("1 euro is 1.1 dollars") if kept.get("has_rates") else Spinner(),
        on_enter=load,
    )


@app.screen
def settings(ui: Ui) -> Page:
    days = (Row(day, store(week_starts=day)) for day in ("Monday", "Sunday"))
    return Page(
        "Settings",
        Row(
            "Week starts on",
            Dialog("Week starts on", *days, buttons=[Item("Cancel")]),
            subtitle=ui.data.get("week_starts", "Monday"),
        ),
        Switch("Hide cents"),
        Switch("Round up", default=True),
    )
