"""Enlarges a stored run with copies of itself, to stand in for a run that would take hours."""

from __future__ import annotations

import sqlite3
from contextlib import closing
from pathlib import Path

from tapwalk.store.folder import RunFolder

# For each table, the columns that a copy must have other values in.
_NAMES = {
    "screens": ("id", "name"),
    "views": ("id", "screen", "dump"),
    "edges": ("source", "target"),
    "items": ("id", "screen", "label", "led_to"),
    "actions": ("screen", "view", "item", "dump", "led_to"),
    "dumps": ("id", "screen"),
    "flaws": ("id", "screen"),
}
_ACTION_NUMBERS = {"screens": "found_at", "items": "action", "actions": "id"}


def enlarge(run: Path, times: int) -> None:
    """Give a run so many times its screens, items, edges, actions, dumps and screenshots.

    Each copy hangs from the first screen, so that searches for work pass through it. The app does
    not have those screens, so all their items are marked as done.
    """
    folder = RunFolder(run)
    with closing(sqlite3.connect(folder.database)) as db, db:
        ends = {table: _last_row(db, table) for table in _NAMES}
        screens = [screen for (screen,) in db.execute("select id from screens")]
        (first_view,) = db.execute("select id from views order by rowid").fetchone()
        for number in range(1, times):
            suffix, door = f"-{number}", f"tap copy {number}"
            for table in _NAMES:
                _copy(db, table, ends, number, suffix)
            db.execute(
                "insert into edges values (?, ?, ?, 1, '', 0, 0)",
                [first_view, door, first_view + suffix],
            )
            db.execute(
                "update views set keys = json_insert(keys, '$[#]', ?) where id = ?",
                [door, first_view],
            )
            for screen in filter(lambda screen: folder.screenshot(screen).exists(), screens):
                folder.screenshot(screen + suffix).hardlink_to(folder.screenshot(screen))
        db.execute(
            "update items set status = 'done', result = 'no change', led_to = screen, tries = 1 "
            "where rowid > ? and status = 'pending'",
            [ends["items"]],
        )


def _last_row(db: sqlite3.Connection, table: str) -> int:
    return int(db.execute(f"select coalesce(max(rowid), 0) from {table}").fetchone()[0])


def _copy(
    db: sqlite3.Connection, table: str, ends: dict[str, int], number: int, suffix: str
) -> None:
    values = {name: name for _, name, *_ in db.execute(f"pragma table_info({table})")}
    values |= {name: f"iif({name} = '', '', {name} || '{suffix}')" for name in _NAMES[table]}
    if name := _ACTION_NUMBERS.get(table):
        values[name] += f" + {number * ends['actions']}"
    if table == "items":
        values["number"] += f" + {number * ends['items']}"
    is_no_launch = "source != ''" if table == "edges" else "true"
    db.execute(
        f"insert into {table} select {', '.join(values.values())} from {table} "
        f"where rowid <= {ends[table]} and {is_no_launch} order by rowid"
    )
