"""Compares the records that a site was seeded with to what its own database or files hold now."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

# What an app notes by itself when a record is opened, saved as it is, or gains a child or a draft.
_BOOKKEEPING = {
    *("_activity", "_actor", "last_login", "numchild", "file_hash", "file_size"),
    *("latest_revision_id", "latest_revision_created_at", "has_unpublished_changes"),
    *("modified", "created", "type", "revision", "bag"),
}
_NOT_RECORDS = re.compile(r"^(ids|sqlite_\w+|__\w+|wagtailsearch_\w+|wagtailcore_referenceindex)$")


def losses(site: str, work: Path) -> list[str]:
    """Return a line for each seeded record that is gone, or holds something else."""
    match site:
        case "fava":
            return list(_in_ledger(work / "before.beancount", work / "data" / "main.beancount"))
        case "tiddlywiki":
            return list(_in_wiki(work / "before", work / "wiki" / "tiddlers"))
        case "roundup":
            return list(_in_database(work / "before.db", work / "tracker" / "db" / "db"))
        case _:
            return list(_in_database(work / "before.db", work / "site" / "db.sqlite3"))


def _in_ledger(before: Path, now: Path) -> Iterator[str]:
    def entries(path: Path) -> set[str]:
        return {" ".join(entry.split()) for entry in re.split(r"\n(?! )", path.read_text())}

    yield from sorted(entries(before) - entries(now) - {""})


def _in_wiki(before: Path, now: Path) -> Iterator[str]:
    def tiddlers(folder: Path) -> Iterator[dict[str, str]]:
        for path in folder.glob("*.tid"):
            head, _, text = path.read_text().partition("\n\n")
            fields = dict(line.partition(": ")[::2] for line in head.splitlines())
            yield {k: v for k, v in fields.items() if k not in _BOOKKEEPING} | {"": text.strip()}

    kept = list(tiddlers(now))
    yield from (each["title"] for each in tiddlers(before) if each not in kept)


def _in_database(before: Path, now: Path) -> Iterator[str]:
    with closing(sqlite3.connect(now)) as db:
        db.execute("attach ? as before", [str(before)])
        tables = db.execute("select name from before.sqlite_master where type = 'table'").fetchall()
        for table in (name for (name,) in tables if not _NOT_RECORDS.match(name)):
            names = [row[1] for row in db.execute(f'pragma before.table_info("{table}")')]
            # Both sites keep a record's lists in tables of links. Saving a form as it was may
            # write the same links again, under new ids.
            owner = _owner_of_links(names)
            ignored = _BOOKKEEPING | {"id"} if owner else _BOOKKEEPING
            columns = ", ".join(f'"{name}"' for name in names if name not in ignored)
            old, new = (f'select {columns} from {each}."{table}"' for each in ("before", "main"))
            yield from (f"{table}: {row}"[:200] for row in db.execute(f"{old} except {new}"))
            # Roundup adds each search that the run saves to its user's list.
            if owner and table != "user_queries":
                seeded = f'{owner} in (select {owner} from before."{table}")'
                gained = db.execute(f"{new} where {seeded} except {old}")
                yield from (f"{table} gained {row}" for row in gained)


def _owner_of_links(columns: list[str]) -> str | None:
    """Return the column that says whose list a row is in, if the table holds only links."""
    match columns:
        case ["linkid", "nodeid"]:
            return "nodeid"
        case ["id", owner, other] if owner.endswith("_id") and other.endswith("_id"):
            return owner
        case _:
            return None
