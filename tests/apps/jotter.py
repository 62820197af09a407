"""Data that is easy to lose: notes that save as they are left, and tasks that go when ticked."""

from tapwalk_plugins.phone.kit import (
    App,
    Button,
    Checkbox,
    List,
    Page,
    Row,
    TextField,
    back,
    effect,
    go,
    store,
)

NOTES = [["Groceries", "milk"], ["Holiday", "Lisbon"], ["Garden", "beans"]]
app = App("org.example.jotter", "Jotter", data={"notes": NOTES, "done": []})


@app.screen
def notes(ui):
    rows = [Row(title, go("note", number)) for number, (title, _) in enumerate(ui.data["notes"])]
    return Page("Notes", Button("Tasks", "tasks"), List(rows))


@app.screen
def note(ui, number):
    def save():
        kept = [*ui.data["notes"]]
        kept[number] = [ui.text("title"), ui.text("body")]
        return [store(notes=kept), effect(f"notes={kept}"), back()]

    title, body = ui.data["notes"][number]
    return Page(
        "Note", TextField("Title", value=title), TextField("Body", value=body), on_back=save
    )


@app.screen
def tasks(ui):
    done = ui.data["done"]
    boxes = [
        Checkbox(task, checked=False, on_change=[store(done=[*done, task]), effect("ticked")])
        for task in ("Sweep", "Cook", "Iron")
        if task not in done
    ]
    return Page("Tasks", List(boxes))
