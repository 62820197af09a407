"""Reads and writes records. Changes are staged, then committed together."""

from __future__ import annotations

import json
import sqlite3
import weakref
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from copy import copy
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter, ValidationError
from sqlite_utils import Database, Migrations

from tapwalk.errors import InputError, TapwalkError
from tapwalk.store.migrations import migrations
from tapwalk.store.records import Record

R = TypeVar("R", bound=Record)
_Change = tuple[str, Sequence[object]]  # a statement and its values

_DANGLING = {
    "it names no device": "select 1 where not exists (select 1 from devices)",
    "a screen is missing": "select screen from views union select screen from items "
    "except select id from screens",
    "a view is missing": "select source from edges union select target from edges "
    "union select value from devices, json_each(trail) "
    "except select id from views except select ''",
}
_CACHE_KILOBYTES = 512  # of each connection. The system caches the file too.
_DEFINITIONS = "select sql from sqlite_master where tbl_name = ? and sql != '' order by rowid"


def _connect(path: Path | str) -> Database:
    connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    connection.execute(f"pragma cache_size = -{_CACHE_KILOBYTES}")
    return Database(connection, execute_plugins=False)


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

    Reads do not see a staged change until it is committed, or its table is flushed.
    """

    def __init__(self, path: Path, *, create: bool = False) -> None:
        self._path = path
        self._staged: defaultdict[str, dict[tuple[object, ...], _Change]] = defaultdict(dict)
        self._failure: sqlite3.Error | None = None  # set while a part of a step has been lost
        with self._reading():
            self._db = _connect(path)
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
        self._staged[record.table][mapping.identity(record)] = (mapping.upsert, mapping.row(record))
        return record

    def remove(self, record: Record) -> None:
        mapping = _mapping(type(record))
        identity = mapping.identity(record)
        self._staged[record.table][identity] = (mapping.delete, identity)

    def keep_only(self, kind: type[R], wanted: Sequence[R]) -> dict[str, R]:
        """Stage the wanted records that are missing, remove all others, and return them by id."""
        mapping = _mapping(kind)
        stored = {mapping.identity(record): record for record in self.select(kind)}
        kept = [stored.pop(mapping.identity(each), None) or self.put(each) for each in wanted]
        for record in stored.values():
            self.remove(record)
        return {str(mapping.identity(record)[-1]): record for record in kept}

    def flush(self, kind: type[Record]) -> None:
        """Let this store's reads see a table's staged changes. Only `commit` saves them."""
        if kind.table in self._staged:
            with self._writing():
                self._write(kind.table)

    def commit(self) -> None:
        """Save all that is staged or flushed in one transaction."""
        with self._writing():
            for table in list(self._staged):
                self._write(table)
            self._db.conn.commit()

    def discard(self) -> None:
        self._staged.clear()
        self._db.conn.rollback()
        self._failure = None

    def copy_of(self, *kinds: type[Record], where: str = "true") -> Store:
        """Return a private copy of some tables, which lasts for as long as it is referred to.

        SQLite keeps a small copy in memory, and a large one in a temporary file with no name.
        """
        try:
            return self._copy_in("", kinds, where)
        except StoreError:  # a run that has filled the disk must still say how it ended
            return self._copy_in(":memory:", kinds, where)

    def _copy_in(self, place: str, kinds: Sequence[type[Record]], where: str) -> Store:
        private = copy(self)
        private._staged, private._failure = defaultdict(dict), None
        private._db = _connect(place)
        weakref.finalize(private, private._db.close)
        with self._reading(), private._db.atomic():
            for kind in kinds:
                table, *indexes = (sql for (sql,) in self.rows(_DEFINITIONS, kind.table))
                private._db.execute(table)
                mapping = _mapping(kind)
                rows = self.rows(f"{mapping.select} where {where} order by rowid")
                private._db.conn.executemany(mapping.upsert, rows)
                for index in indexes:
                    private._db.execute(index)
        return private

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

    def select(
        self, kind: type[R], where: str = "true", *values: object, newest_first: bool = False
    ) -> Iterator[R]:
        """Yield records in the order in which they were first written."""
        mapping, order = _mapping(kind), "rowid desc" if newest_first else "rowid"
        with self._reading():
            for row in self._db.execute(f"{mapping.select} where {where} order by {order}", values):
                yield mapping.record(row)

    def query(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        return list(self.rows(sql, *values))

    def rows(self, sql: str, *values: object) -> Iterator[tuple[Any, ...]]:
        with self._reading():
            # `yield from` would close the cursor, which fails once the database is closed.
            for row in self._db.execute(sql, values):  # noqa: UP028
                yield row

    @contextmanager
    def frozen(self) -> Iterator[None]:
        """Let several reads see one moment of a run that is still being written."""
        with self._db.atomic():
            yield

    def copy_to(self, path: Path) -> None:
        """Write one moment of the run into one file, even while another process adds to it."""
        with self._reading(), closing(sqlite3.connect(path)) as target:
            self._db.conn.backup(target)

    def close(self) -> None:
        self._db.close()

    def _write(self, table: str) -> None:
        if not self._db.conn.in_transaction:
            self._db.conn.execute("begin")
        for statement, values in self._staged[table].values():
            self._db.conn.execute(statement, values)
        del self._staged[table]

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """A failure undoes what was flushed, so the rest of that step must never be saved."""
        try:
            if self._failure:
                raise self._failure
            yield
        except sqlite3.Error as error:
            self._failure = error
            self._db.conn.rollback()
            raise StoreError(f"Cannot write {self._path}: {error}") from error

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
        return tuple(getattr(record, name) for name in record.primary_key)

    def row(self, record: R) -> list[object]:
        return [
            json.dumps(getattr(record, name))
            if name in self.json_columns
            else getattr(record, name)
            for name in self.columns
        ]

    def record(self, row: Sequence[Any]) -> R:
        values: dict[str, Any] = dict(zip(self.columns, row, strict=True))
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
