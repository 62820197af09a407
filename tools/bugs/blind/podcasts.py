"""Earshot, a podcast player. podcasts.toml lists the bugs that TAPWALK_BUGS can switch on."""

import os
import re
from functools import partial
from typing import Any

from tapwalk_plugins.phone.kit import (
    Across,
    Action,
    App,
    Button,
    Dialog,
    Drawer,
    Fab,
    Heading,
    Item,
    List,
    Menu,
    Page,
    Picture,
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
    stay,
    store,
    toast,
)

Saved = dict[str, Any]
"""A screen's argument. Like a Bundle, it outlives a rotation and the death of the process."""

CATALOG = {
    "Night Sky Weekly": ["Why comets have tails", "A year on Mars", "The quiet sun"],
    "Slow History": ["The salt roads", "Lighthouses", "How paper travelled"],
    "Field Recordings": ["Dawn in the marsh", "Harbour at night"],
    "Plain Numbers": ["What zero is for", "Counting crowds"],
}
ARTICLES = {
    "Listening offline": "Episodes in your queue are kept on the phone, and play anywhere.",
    "Error messages": 'If a feed says "Something went wrong" or "HTTP 500 Internal Server Error", '
    'its publisher has a problem. "java.net.SocketTimeoutException" means a slow network.',
}
OFFLINE = "You are offline. Connect to a network and try again."
FRESH = {"shows": list(CATALOG)[:2], "queue": [], "played": [], "bookmarks": {}, "speed": "1.0x"}

app = App("org.example.earshot", "Earshot", color="#7b3fa0", data=FRESH)


def has(bug: str) -> bool:
    return bool({"all", bug} & set(os.environ.get("TAPWALK_BUGS", "").split(",")))


def toggle(items: list[str], item: str) -> None:
    if item in items:
        items.remove(item)
    else:
        items.append(item)


@app.screen
def podcasts(ui: Ui) -> Page:
    rows = [Row(name, go("show", name), icon="star") for name in ui.data["shows"]]
    drawer = Drawer(
        Item("Queue", "queue", icon="next"),
        Item("Discover", go("discover", {}), icon="search"),
        Item("Statistics", "statistics", icon="chart"),
        Item("Settings", "settings", icon="settings"),
        Item("Help", "help_topics", icon="help"),
        title="Earshot",
    )
    body = List(rows) if rows else Text("You follow no podcasts yet.")
    return Page("Podcasts", body, drawer=drawer, overlay=Fab("add", "Add podcast", "add_podcast"))


@app.screen
def show(ui: Ui, name: str) -> Page:
    def refresh() -> Action:
        if not ui.online and has("refresh-offline"):
            return crash('java.net.UnknownHostException: Unable to resolve host "feeds.example"')
        return Dialog("Refresh", "There are no new episodes." if ui.online else OFFLINE)

    rows = [
        Row(title, go("episode", title, {}), subtitle="Played" * (title in ui.data["played"]))
        for title in CATALOG.get(name, [])
    ]
    follow = Switch(
        "Follow", lambda: toggle(ui.data["shows"], name), checked=name in ui.data["shows"]
    )
    episodes = List(rows) if rows else Text("This feed has no episodes yet.")
    return Page("Podcast", Heading(name), follow, episodes, menu=[Item("Refresh", refresh)])


@app.screen
def episode(ui: Ui, title: str, saved: Saved) -> Page:
    if saved.get("was_away") and has("episode-blank-on-return"):
        return Page(None)
    queued, played = ui.data["queue"], ui.data["played"]
    marks = [Row(name, subtitle=note) for name, note in ui.data["bookmarks"].get(title, [])]
    return Page(
        "Episode",
        Text(title, size=22, bold=True),
        Button("Play", go("player", title, {"playing": True})),
        Switch("In queue", lambda: toggle(queued, title), checked=title in queued),
        Switch("Played", lambda: toggle(played, title), checked=title in played),
        Heading("Bookmarks"),
        *marks,
        None if marks else Text("No bookmarks yet.", muted=True),
        Button("Add bookmark", go("bookmark", title), style="tonal"),
        on_resume=lambda: saved.update(was_away=True),
    )


@app.screen
def bookmark(ui: Ui, title: str) -> Page:
    def insert() -> None:
        if name := ui.text("name").strip():
            ui.data["bookmarks"].setdefault(title, []).append((name, ui.text("note")))

    def save() -> Action:
        if not ui.text("name").strip():
            return Dialog("Name needed", "Give the bookmark a name.")
        return [insert, toast("Bookmark saved"), back()]

    return Page(
        "New bookmark",
        TextField("Name"),
        TextField("Note", saved=not has("bookmark-note-rotation")),
        Button("Save", save, on_double_tap=insert if has("bookmark-twice") else stay()),
    )


@app.screen
def player(ui: Ui, title: str, saved: Saved) -> Page:
    def reconnect() -> Action:
        if "session" not in ui.memory and has("player-after-death"):
            return crash("java.lang.NullPointerException: MediaController.getPlaybackState()")
        return None

    def set_speed(speed: str) -> Action:
        if ui.data.get("skip_silence") and speed != "1.0x" and has("speed-with-skip-silence"):
            return crash("java.lang.IllegalArgumentException: SilenceSkipper: bad buffer size")
        return store(speed=speed)

    def set_timer() -> Action:
        minutes = ui.text("minutes").strip()
        if minutes and not re.fullmatch(r"[-+]?\d{1,9}", minutes) and has("timer-not-a-number"):
            return crash(f'java.lang.NumberFormatException: For input string: "{minutes[:40]}"')
        if not re.fullmatch(r"[1-9][0-9]{0,2}", minutes):
            return Dialog("Invalid time", "Enter a whole number of minutes, from 1 to 999.")
        return lambda: saved.update(timer=minutes)

    speeds = Menu(*(Item(x, partial(set_speed, x)) for x in ("0.8x", "1.0x", "1.5x", "2.0x")))
    buttons = [Item("Set", set_timer), Item("Cancel")]
    timer = Dialog("Sleep timer", TextField("Minutes"), buttons=buttons)
    playing = saved["playing"]
    return Page(
        "Now playing",
        Picture("star", "Cover", tall=96),
        Text(title, size=20, align="center"),
        Button("Pause" if playing else "Resume", lambda: saved.update(playing=not playing)),
        Across(Button("Speed", speeds, style="tonal"), Button("Sleep timer", timer, style="tonal")),
        Text(f"Playing at {ui.data['speed']}", muted=True),
        Text(f"Stops after {saved['timer']} min", muted=True) if "timer" in saved else None,
        on_enter=lambda: ui.memory.update(session=title),
        on_resume=reconnect,
    )


@app.screen
def queue(ui: Ui) -> Page:
    waiting = [title for title in ui.data["queue"] if title not in ui.data["played"]]
    miscounted = waiting != ui.data["queue"] and has("queue-with-played-episode")
    error = "java.lang.IndexOutOfBoundsException: Inconsistency detected in QueueAdapter"
    rows = [Row(title, go("episode", title, {})) for title in waiting]
    return Page(
        "Queue",
        Text("Episodes that you have played are hidden.", muted=True),
        List(rows) if rows else Text("Your queue is empty."),
        on_enter=crash(error) if miscounted else None,
    )


@app.screen
def discover(ui: Ui, saved: Saved) -> Page:
    def answer() -> None:
        saved["status"] = "ready" if ui.online else "offline"

    load: Action = [saved.clear, after(1.2, answer, real_time=True)]
    if "status" not in saved:
        late = crash("java.lang.IllegalStateException: DiscoverFragment not attached to a context")
        leave = [back(), after(0.2, late)] if has("back-while-discovering") else None
        return Page("Discover", Spinner(), on_enter=load, on_resume=load, on_back=leave)
    if saved["status"] == "offline":
        return Page("Discover", Text(OFFLINE), Button("Try again", load))

    def search() -> None:
        saved.update(query=ui.text(box).strip(), searches=saved.get("searches", 0) + 1)

    box = f"search{saved.get('searches', 0)}"  # A new key empties the box after each search.
    query = saved.get("query", "")
    rows = [Row(name, go("show", name)) for name in CATALOG if query.lower() in name.lower()]
    return Page(
        "Discover",
        TextField("Search podcasts", key=box, id="search", on_submit=search),
        Button("Search", search, style="tonal", id="go", on_double_tap=stay()),
        Heading(f"Results for {query}" if query else "Popular"),
        List(rows) if rows else Text("No podcasts match."),
    )


@app.screen
def add_podcast(ui: Ui) -> Page:
    def add() -> Action:
        address = ui.text("feed_address").strip()
        if not re.fullmatch(r"(https?://)?[\w-]+(\.[\w-]+)+(/\S*)?", address):
            return Dialog("Invalid address", "Enter an address such as feeds.example/show.")
        if address in ui.data["shows"]:
            return Dialog("Already added", "You follow this podcast already.")
        if not ui.online:
            return Dialog("No connection", OFFLINE)
        return [lambda: ui.data["shows"].append(address), toast("Podcast added"), back()]

    return Page(
        "Add podcast",
        TextField("Feed address"),
        TextField("Password, if the feed is private", key="password", password=True, saved=False),
        Button("Add", add, on_double_tap=stay()),
    )


@app.screen
def statistics(ui: Ui) -> Page:
    played = ui.data["played"]

    def share(name: str) -> str:
        if not played:
            return "NaN%" if has("statistics-nan") else "0%"
        return f"{sum(title in played for title in CATALOG.get(name, [])) / len(played):.0%}"

    rows = [Row(name, subtitle=f"{share(name)} of your listening") for name in ui.data["shows"]]
    return Page("Statistics", Heading(f"Episodes played: {len(played)}"), *rows)


@app.screen
def settings(ui: Ui) -> Page:
    kept = ui.memory if has("mobile-data-forgotten") else ui.data
    mobile = kept.get("mobile", False)
    return Page(
        "Settings",
        Heading("Playback"),
        Switch("Skip silence"),
        Switch("Continuous playback", default=True),
        Heading("Library"),
        Switch("Stream over mobile data", lambda: kept.update(mobile=not mobile), checked=mobile),
        Row("Import podcasts", go("import_podcasts", {}), subtitle="From an OPML file"),
    )


@app.screen
def import_podcasts(ui: Ui, saved: Saved) -> Page:
    def picked(name: str) -> Action:
        return Dialog("Nothing to import", f"{name} lists no podcasts. Choose an OPML file.")

    def cancelled() -> None:
        saved["busy"] = has("import-cancelled")

    if saved.get("busy"):
        return Page("Import podcasts", Spinner())
    return Page(
        "Import podcasts",
        Text("Most podcast players can save the list of what you follow as an OPML file."),
        Button("Choose file", pick_file(picked, cancelled)),
    )


@app.screen
def help_topics(ui: Ui) -> Page:
    return Page("Help", *(Row(title, go("article", title), icon="info") for title in ARTICLES))


@app.screen
def article(ui: Ui, title: str) -> Page:
    return Page(title, Text(ARTICLES[title]))
