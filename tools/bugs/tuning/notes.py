"""A notebook. TAPWALK_BUGS switches on the bugs that notes.toml lists."""

import os
import re

from tapwalk_plugins.phone.kit import (
    Action,
    App,
    Button,
    Dialog,
    Drawer,
    Fab,
    Heading,
    IconButton,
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
    pick_photo,
    remember,
    store,
    toast,
)

SEED = [
    {"title": "Packing list", "body": "Socks, charger"},
    {"title": "Book ideas", "body": "A lighthouse"},
]
app = App(
    "org.example.notes",
    "Notes",
    data={"notes": SEED, "tags": ["Work"]},
    permissions=("RECORD_AUDIO",),
)


def has(bug: str) -> bool:
    return not {"all", bug}.isdisjoint(os.environ.get("TAPWALK_BUGS", "").split(","))


@app.screen
def notes(ui: Ui) -> Page:
    shown = (
        sorted(ui.data["notes"], key=lambda n: n["title"])
        if ui.data.get("by_title")
        else ui.data["notes"]
    )
    rows = [
        Row(each["title"], go("note", each), subtitle=each["body"][:30], id="note")
        for each in shown
    ]
    sort = Dialog(
        "Sort notes",
        Row("By date", store(by_title=False)),
        Row("By title", store(by_title=True)),
        buttons=[Item("Cancel")],
    )
    places = (
        Item("Tags", "tags"),
        Item("Voice memo", "memo"),
        Item("Sync", "sync"),
        Item("Settings", "settings"),
        Item("Help", "help_page"),
    )
    return Page(
        "Notes",
        List(rows),
        drawer=Drawer(*places, title="Notes"),
        actions=[IconButton("search", "Search", "search")],
        menu=[Item("Sort", sort), Item("Word count", "count")],
        overlay=Fab("add", "New note", go("editor", None)),
    )


@app.screen
def note(ui: Ui, shown: dict[str, str]) -> Page:
    def duplicate() -> Action:
        if has("copy-own") and "fresh" in shown:
            return crash("java.lang.NullPointerException: Note.folderId is null")
        ui.data["notes"].append(shown | {"title": f"{shown['title'][:40]} (copy)"})
        return back()

    def export() -> Action:
        if has("export-markdown") and ui.data.get("use_markdown"):
            return crash("java.lang.ClassNotFoundException: MarkdownWriter")
        return toast("Exported")

    def attached(name: str) -> Action:
        if has("attach-photo"):
            return crash("java.lang.SecurityException: no access to content://media")
        return lambda: shown.update(photo=name)

    title = re.sub(r"<[^>]+>", "", shown["title"]) if has("title-markup") else shown["title"]
    return Page(
        "Note",
        Text(title[:80], size=22, id="heading"),
        Text(shown["body"][:200], id="body"),
        Text(f"Photo: {shown.get('photo', 'none')}", muted=True, id="photo"),
        Button("Edit", go("editor", shown)),
        Button("Add photo", pick_photo(attached), style="tonal"),
        menu=[Item("Duplicate", duplicate), Item("Export", export)],
    )


@app.screen
def editor(ui: Ui, edited: dict[str, str] | None) -> Page:
    def save() -> Action:
        title, body = ui.text("title"), ui.text("body")
        if has("long-body") and len(body) > 1000:
            return crash("android.database.sqlite.SQLiteBlobTooBigException: row too big")
        if not title.strip():
            return toast("A note needs a title")
        if edited is None:
            ui.data["notes"].append({"title": title, "body": body, "fresh": "yes"})
        else:
            edited.update(title=title, body=edited["body"] if has("edit-body") else body)
        return back()

    def again() -> Action:
        if has("double-save") and edited is None:
            ui.data["notes"].append(dict(ui.data["notes"][-1]))
        return None

    return Page(
        "Edit note" if edited else "New note",
        TextField("Title", value=edited["title"] if edited else ""),
        TextField("Body", value=edited["body"] if edited else "", saved=not has("body-rotation")),
        Button("Save", save, on_double_tap=again),
    )


@app.screen
def search(ui: Ui) -> Page:
    query = ui.text("search_notes").casefold()
    found = [each for each in ui.data["notes"] if query and query in each["title"].casefold()]
    broken = crash("android.database.sqlite.SQLiteException: unrecognized token")
    return Page(
        "Search",
        TextField("Search notes", saved=False),
        Button(
            "Find",
            lambda: broken if has("search-quote") and "'" in ui.text("search_notes") else None,
        ),
        List([Row(each["title"], go("note", each), subtitle="Note", id="note") for each in found]),
    )


@app.screen
def tags(ui: Ui) -> Page:
    def add() -> Action:
        name = ui.text("tag_name").strip()
        if name in ui.data["tags"]:
            clash = crash("android.database.sqlite.SQLiteConstraintException: UNIQUE tags.name")
            return clash if has("tag-twice") else toast("That tag exists already")
        return (lambda: ui.data["tags"].append(name)) if name else toast("Give it a name")

    prompt = Dialog("New tag", TextField("Tag name"), buttons=[Item("Add", add), Item("Cancel")])
    rows = [Row(name[:30], subtitle="No notes", id="tag") for name in ui.data["tags"]]
    return Page("Tags", List(rows), overlay=Fab("add", "New tag", prompt))


@app.screen
def memo(ui: Ui) -> Page:
    def begin() -> Action:
        ui.page["recorder"] = ui.memory["is_running"] = True
        return None

    def end() -> Action:
        if has("memo-rotation") and "recorder" not in ui.page:
            return crash("java.lang.IllegalStateException: stop called in an invalid state")
        return remember(is_running=False)

    is_running = ui.memory.get("is_running")
    button = Button("Stop", end, id="toggle") if is_running else Button("Start", begin, id="toggle")
    return Page("Voice memo", Text("Speak now" if is_running else "Ready"), button)


@app.screen
def sync(ui: Ui) -> Page:
    if not ui.online:
        return Page("Sync", Spinner() if has("sync-offline") else Text("You are offline."))
    done = Text("All notes are up to date.")
    is_loading = ui.memory.get("is_syncing")
    load = [remember(is_syncing=True), after(1, remember(is_syncing=False))]
    leave = (
        crash("java.lang.IllegalStateException: Fragment not attached")
        if is_loading and has("sync-back")
        else None
    )
    return Page("Sync", Spinner() if is_loading else done, on_enter=load, on_back=leave)


@app.screen
def count(ui: Ui) -> Page:
    words = sum(len(each["body"].split()) for each in ui.data["notes"])
    on_resume = crash("java.lang.IllegalArgumentException: Receiver not registered")
    return Page(
        "Word count", Text(f"{words} words"), on_resume=on_resume if has("count-resume") else None
    )


@app.screen
def settings(ui: Ui) -> Page:
    kept = ui.memory if has("spelling-forgotten") else ui.data
    is_on = bool(kept.get("spelling"))
    return Page(
        "Settings",
        Switch("Use Markdown"),
        Switch("Check spelling", lambda: kept.update(spelling=not is_on), checked=is_on),
        Switch("Show previews", default=True),
    )


@app.screen
def help_page(ui: Ui) -> Page:
    version = "%1$s" if has("version-placeholder") else "2.4"
    about = Dialog("About", f"Notes, version {version}")
    return Page(
        "Help",
        Heading("If a sync fails"),
        Text("Something went wrong."),
        Text("That message means that the server is busy. Wait a minute, and then sync again."),
        Button("About", about),
    )
