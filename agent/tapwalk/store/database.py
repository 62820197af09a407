"""Reads and writes records. Changes are staged, then committed together."""

from __future__ import annotations

import json
import sqlite3
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter, ValidationError
from sqlite_utils import Database, Migrations

from tapwalk.errors import InputError, TapwalkError
from tapwalk.store.migrations import migrations
from tapwalk.store.records import Record

R = TypeVar("R", bound=Record)

_DANGLING = {
    "it names no device": "select 1 where not exists (select 1 from devices)",
    "a screen is missing": "select screen from views union select screen from items "
    "except select id from screens",
    "a view is missing": "select source from edges union select target from edges "
    "union select value from devices, json_each(trail) "
    "except select id from views except select ''",
}


def applied_migrations(db: Database, schema: Migrations, path: Path) -> set[str]:
    """Return the migrations that a database has had, and refuse one from a later release."""
    applied = {migration.name for migration in schema.applied(db)}
    if applied - {migration.name for migration in schema.pending(Database(memory=True))}:
        raise InputError(f"{path} was written by a newer tapwalk. Upgrade to open it.")
    return applied


class StoreError(TapwalkError):
    """run.db could not be written. What was committed before is intact."""


class Store:
    """A connection to run.db. `put` and `remove` stage changes, and `commit` saves them together.

    Reads see only what has been committed.
    """

    def __init__(self, path: Path, *, create: bool = False) -> None:
        self._path = path
        self._staged: dict[tuple[object, ...], tuple[str, Sequence[object]]] = {}
        with self._reading():
            connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
            self._db = Database(connection, execute_plugins=False)
            try:
                self._prepare(create)
            except BaseException:
                self.close()
                raise

    def _prepare(self, create: bool) -> None:
        if not (applied_migrations(self._db, migrations, self._path) or create):
            raise InputError(f"{self._path} is not the database of a run.")
        if create:
            self._db.enable_wal()
        # With a write-ahead log this survives any kill; a power cut can cost the last steps only.
        self._db.execute("pragma synchronous = normal")
        migrations.apply(self._db)

    def put(self, record: R) -> R:
        mapping = _mapping(type(record))
        self._staged[mapping.identity(record)] = (mapping.upsert, mapping.row(record))
        return record

    def remove(self, record: Record) -> None:
        mapping = _mapping(type(record))
        identity = mapping.identity(record)
        self._staged[identity] = (mapping.delete, identity[1:])

    def keep_only(self, kind: type[R], wanted: Sequence[R]) -> dict[str, R]:
        """Stage the wanted records that are missing, remove all others, and return them by id."""
        mapping = _mapping(kind)
        stored = {mapping.identity(record): record for record in self.select(kind)}
        kept = [stored.pop(mapping.identity(each), None) or self.put(each) for each in wanted]
        for record in stored.values():
            self.remove(record)
        return {str(mapping.identity(record)[-1]): record for record in kept}

    def commit(self) -> None:
        """Write all that is staged in one transaction."""
        try:
            with self._db.atomic():
                for statement, values in self._staged.values():
                    self._db.conn.execute(statement, values)
        except sqlite3.Error as error:
            raise StoreError(f"Cannot write {self._path}: {error}") from error
        self._staged.clear()

    def discard(self) -> None:
        self._staged.clear()

    def check_integrity(self) -> None:
        verdict = self.query("pragma quick_check(1)")[0][0]
        if verdict != "ok":
            raise InputError(f"{self._path} is damaged: {' '.join(verdict.split())}")
        for fault, sql in _DANGLING.items():
            if self.query(f"select exists ({sql})")[0][0]:
                raise InputError(f"{self._path} is damaged: {fault}.")

    def only(self, kind: type[R]) -> R:
        for record in self.select(kind):
            return record
        raise InputError(f"{self._path} is damaged: its table {kind.table} is empty.")

    def select(self, kind: type[R], where: str = "true", *values: object) -> Iterator[R]:
        """Yield committed records, in the order in which they were first written."""
        mapping = _mapping(kind)
        with self._reading():
            for row in self._db.execute(f"{mapping.select} where {where} order by rowid", values):
                yield mapping.record(row)

    def query(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        return list(self.rows(sql, *values))

    def rows(self, sql: str, *values: object) -> Iterator[tuple[Any, ...]]:
        with self._reading():
            yield from self._db.execute(sql, values)

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Let several reads see one moment of a run that is still being written."""
        with self._db.atomic():
            yield

    def copy_to(self, path: Path) -> None:
        """Write one moment of the run into one file, even while another process adds to it."""
        with self._reading(), closing(sqlite3.connect(path)) as copy:
            self._db.conn.backup(copy)

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, json.JSONDecodeError, ValidationError) as error:
            if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                raise StoreError(f"Cannot use {self._path}: {error}. Is the disk full?") from error
            cause = str(error).partition("\n")[0]
            raise InputError(f"{self._path} is damaged or unreadable: {cause}") from error


@dataclass(frozen=True)
class _Mapping(Generic[R]):
    """Converts one kind of record to a row, and back."""

    adapter: TypeAdapter[R]
    columns: tuple[str, ...]
    json_columns: frozenset[str]
    select: str
    upsert: str
    delete: str

    def identity(self, record: R) -> tuple[object, ...]:
        return (record.table, *(getattr(record, name) for name in record.primary_key))

    def row(self, record: R) -> list[object]:
        return [
            json.dumps(getattr(record, name))
            if name in self.json_columns
            else getattr(record, name)
            for name in self.columns
        ]

    def record(self, row: Sequence[Any]) -> R:
        shared = (sys.intern(value) if type(value) is str else value for value in row)
        values: dict[str, Any] = dict(zip(self.columns, shared, strict=True))
        for name in self.json_columns:
            values[name] = json.loads(values[name])
        return self.adapter.validate_python(values)


_MAPPINGS: dict[type, _Mapping[Any]] = {}


def _mapping(kind: type[R]) -> _Mapping[R]:
    return _MAPPINGS.get(kind) or _MAPPINGS.setdefault(kind, _new_mapping(kind))


def _new_mapping(kind: type[R]) -> _Mapping[R]:
    columns = tuple(field.name for field in fields(kind))
    nested = (f.name for f in fields(kind) if str(f.type).startswith(("tuple", "dict")))
    names, slots = ", ".join(columns), ", ".join("?" * len(columns))
    renewed = ", ".join(f"{name} = excluded.{name}" for name in columns)
    is_the_one = " and ".join(f"{name} = ?" for name in kind.primary_key)
    return _Mapping(
        adapter=TypeAdapter(kind),
        columns=columns,
        json_columns=frozenset(nested),
        select=f"select {names} from {kind.table}",
        upsert=f"insert into {kind.table} ({names}) values ({slots}) "
        f"on conflict ({', '.join(kind.primary_key)}) do update set {renewed}",
        delete=f"delete from {kind.table} where {is_the_one}",
    )
