"""Ironlog, a gym workout log. TAPWALK_BUGS switches on the bugs in workouts.toml."""

import os
import re
from functools import partial
from typing import Any

from tapwalk_plugins.phone import kit
from tapwalk_plugins.phone.kit import Action, Button, Page, Row, Text, TextField, Ui, go, toast

BUGS = {name.strip() for name in os.environ.get("TAPWALK_BUGS", "").split(",")}
PLATES = (20, 10, 5, 2.5, 1.25)
BAR = 20
IMPORT_TRACE = (
    "java.lang.ArrayIndexOutOfBoundsException: length=1; index=3\n"
    "\tat org.example.ironlog.CsvImporter.readRow(CsvImporter.java:58)"
)

app = kit.App(
    "org.example.ironlog",
    "Ironlog",
    color="#37474f",
    data={
        "exercises": {"Squat": "Knees out", "Bench press": "Feet flat", "Deadlift": ""},
        "history": [
            {
                "title": "Leg day",
                "sets": [{"exercise": "Squat", "kg": 80.0, "reps": 5, "warm_up": False}],
            },
            {
                "title": "Push day",
                "sets": [{"exercise": "Bench press", "kg": 60.0, "reps": 8, "warm_up": False}],
            },
        ],
        "current": [],
        "weigh_ins": [],
    },
)


def bug(name: str) -> bool:
    return "all" in BUGS or name in BUGS


def once(label: str, action: Action) -> Button:
    return Button(label, action, on_double_tap=kit.stay())


def number(text: str) -> float | None:
    text = text.strip().replace(",", ".")
    return float(text) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text) else None


def weight(ui: Ui, kg: float) -> str:
    return f"{kg * 2.2046:.1f} lb" if ui.data.get("show_pounds") else f"{kg:g} kg"


def set_row(ui: Ui, done: dict[str, Any]) -> Text:
    mark = " (warm-up)" if done["warm_up"] else ""
    return Text(f"{done['exercise']}: {done['reps']} x {weight(ui, done['kg'])}{mark}")


def sets_of(ui: Ui, name: str) -> list[dict[str, Any]]:
    logged = (done for session in ui.data["history"] for done in session["sets"])
    return [done for done in logged if done["exercise"] == name]


@app.screen
def home(ui: Ui) -> Page:
    history = ui.data["history"]
    sessions = [
        Row(session["title"], go("summary", place), subtitle=f"Sets: {len(session['sets'])}")
        for place, session in reversed(list(enumerate(history)))
    ]
    exercises = [Row(name, go("exercise", name)) for name in ui.data["exercises"]]
    tabs = kit.Tabs(
        {
            "Log": [
                once("Resume workout" if ui.data["current"] else "Start workout", "workout"),
                kit.Heading(f"Workouts logged: {len(history)}"),
                *sessions,
            ],
            "Exercises": [once("New exercise", "new_exercise"), *exercises],
            "Tools": [
                Row("Plate calculator", "plates", icon="settings"),
                Row("Body weight", "body_weight", icon="person"),
                Row("Records", "records", icon="star"),
            ],
        }
    )
    menu = [kit.Item("Settings", "settings"), kit.Item("Backup", "backup")]
    return Page("Ironlog", tabs, menu=menu)


@app.screen
def workout(ui: Ui) -> Page:
    sets = list(ui.data["current"])

    def file() -> None:
        title = ui.text("title").strip()[:60] or "Workout"
        ui.data["history"].append({"title": title, "sets": sets})
        ui.data["current"] = []

    finish = Button(
        "Finish workout",
        [file, kit.back()],
        on_double_tap=file if bug("finished-twice") else kit.stay(),
        enabled=bool(sets),
    )
    return Page(
        "Workout",
        TextField("Title"),
        kit.Across(once("Add set", "new_set"), once("Rest", "rest")),
        finish,
        *([set_row(ui, done) for done in sets] or [Text("No sets yet", muted=True)]),
    )


@app.screen
def new_set(ui: Ui) -> Page:
    draft = ui.page if bug("reps-reset") else ui.data
    reps, warm_up = draft.get("reps", 5), draft.get("warm_up", False)

    def count(by: int) -> None:
        draft["reps"] = max(1, min(99, draft.get("reps", 5) + by))

    def save() -> Action:
        kg = number(ui.text("kg"))
        if kg is None or kg > 600:
            return toast("Enter a weight from 0 to 600 kg")
        if bug("fractional-weight") and not kg.is_integer():
            return kit.crash("java.lang.NumberFormatException: weight is not a valid int")
        done = {"exercise": ui.text("exercise"), "kg": kg, "reps": reps, "warm_up": warm_up}
        ui.data["current"].append(done)
        return kit.back()

    return Page(
        "New set",
        kit.Dropdown("Exercise", list(ui.data["exercises"])),
        TextField("Weight in kg", key="kg", value="20"),
        kit.Across(
            Button("Fewer", partial(count, -1), style="tonal"),
            Text(f"Reps: {reps}", align="center", id="reps"),
            Button("More", partial(count, 1), style="tonal"),
        ),
        kit.Checkbox("Warm-up", lambda: draft.update(warm_up=not warm_up), checked=warm_up),
        once("Save set", save),
        on_enter=kit.store(reps=5, warm_up=False),
    )


@app.screen
def rest(ui: Ui) -> Page:
    running = ui.data.get("resting", False)

    def resume() -> Action:
        if bug("timer-in-background") and running:
            return kit.crash("java.lang.IllegalStateException: Timer already cancelled.")
        return None

    return Page(
        "Rest timer",
        Text("Resting. The phone will buzz when it is time." if running else "Ready", size=22),
        kit.Dropdown("Length", ["90 seconds", "2 minutes", "3 minutes"]),
        once("Stop timer" if running else "Start timer", kit.store(resting=not running)),
        on_enter=kit.store(resting=False),
        on_resume=resume,
    )


@app.screen
def summary(ui: Ui, place: int) -> Page:
    session = ui.data["history"][place]
    working = [done["kg"] for done in session["sets"] if not done["warm_up"]]
    if working:
        average = weight(ui, round(sum(working) / len(working), 1))
    else:
        average = "NaN kg" if bug("only-warm-ups") else "no working sets"
    return Page(
        "Summary",
        kit.Heading(session["title"]),
        Text(f"Average load: {average}"),
        *(set_row(ui, done) for done in session["sets"]),
    )


@app.screen
def new_exercise(ui: Ui) -> Page:
    def create() -> Action:
        name, cue = ui.text("name").strip(), ui.text("cue").strip()
        if not 0 < len(name) <= 40:
            return toast("Enter a name of up to 40 characters")
        if name in ui.data["exercises"]:
            if bug("same-exercise-name"):
                return kit.crash(
                    "android.database.sqlite.SQLiteConstraintException: "
                    "UNIQUE constraint failed: exercise.name"
                )
            return toast("You already have an exercise of that name")
        ui.data["exercises"][name] = cue
        return kit.back()

    return Page("New exercise", TextField("Name"), TextField("Cue"), once("Create", create))


@app.screen
def exercise(ui: Ui, name: str) -> Page:
    def leave() -> Action:
        if bug("back-while-charting") and ui.memory.get("charting"):
            return kit.crash(
                "java.lang.IllegalStateException: Fragment ChartFragment not attached to a context."
            )
        return kit.back()

    sets = sets_of(ui, name)
    chart = kit.Picture("chart", "Progress chart") if sets else Text("Nothing logged yet")
    return Page(
        "Progress",
        kit.Heading(name),
        Text(ui.data["exercises"][name] or "No cue", muted=True),
        kit.Spinner() if ui.memory.get("charting") else chart,
        *(set_row(ui, done) for done in sets),
        on_enter=[kit.remember(charting=True), kit.after(0.8, kit.remember(charting=False))],
        on_back=leave,
    )


@app.screen
def plates(ui: Ui) -> Page:
    def calculate() -> Action:
        target = number(ui.text("target"))
        if bug("huge-target") and target is not None and target >= 100_000:
            return kit.freeze()
        if target is None or not BAR <= target <= 600:
            return kit.store(plates=f"Enter a weight from {BAR} to 600 kg")
        left, chosen = (target - BAR) / 2, []
        for plate in PLATES:
            many, left = divmod(left, plate)
            chosen += [f"{plate:g}"] * int(many)
        return kit.store(plates=f"Each side: {', '.join(chosen)}" if chosen else "Just the bar")

    return Page(
        "Plate calculator",
        TextField("Target weight in kg", key="target", on_submit=calculate),
        Button("Calculate", calculate),
        Text(ui.data.get("plates") or f"For a bar of {BAR} kg"),
        on_enter=kit.store(plates=""),
    )


@app.screen
def body_weight(ui: Ui) -> Page:
    entries = (ui.memory if bug("weigh-ins-unsaved") else ui.data).setdefault("weigh_ins", [])
    key = f"kg_{len(entries)}"  # A new key empties the field after each entry.

    def record() -> Action:
        kg = number(ui.text(key))
        if kg is None or not 0 < kg <= 400:
            return toast("Enter a weight above 0 and up to 400 kg")
        entries.append(kg)
        return toast("Saved")

    lines = [Text(f"Weigh-in {place}: {weight(ui, kg)}") for place, kg in enumerate(entries, 1)]
    return Page(
        "Body weight",
        TextField("Weight in kg", key=key, id="kg"),
        once("Save weight", record),
        *(lines or [Text("No weigh-ins yet", muted=True)]),
    )


@app.screen
def records(ui: Ui) -> Page:
    if bug("records-in-pounds") and ui.data.get("show_pounds"):
        return Page(None)
    rows = []
    for name in ui.data["exercises"]:
        loads = [done["kg"] for done in sets_of(ui, name)]
        best = weight(ui, max(loads)) if loads else "None yet"
        rows.append(Row(name, go("exercise", name), subtitle=best, icon="star"))
    return Page("Records", kit.List(rows))


@app.screen
def settings(ui: Ui) -> Page:
    return Page(
        "Settings",
        kit.Switch("Show pounds"),
        kit.Switch("Vibrate after a rest", default=True),
        kit.Switch("Remind me to train"),
    )


@app.screen
def backup(ui: Ui) -> Page:
    def upload() -> Action:
        if ui.online:
            return kit.store(backed_up=len(ui.data["history"]))
        if bug("backup-offline"):
            return kit.crash(
                'java.net.UnknownHostException: Unable to resolve host "sync.example.org"'
            )
        return kit.Dialog("No connection", "The backup failed because you are offline.")

    def read(name: str) -> Action:
        if name.endswith(".csv"):
            return kit.Dialog("Import", "That file holds no new workouts.")
        if bug("import-wrong-file"):
            return kit.Dialog("Import", IMPORT_TRACE)
        return kit.Dialog("Import", "That is not a workout file. Choose a CSV export.")

    saved = ui.data.get("backed_up")
    return Page(
        "Backup",
        Text("Never backed up" if saved is None else f"Workouts in the backup: {saved}"),
        once("Back up now", upload),
        once("Import from a file", kit.pick_file(read)),
    )
