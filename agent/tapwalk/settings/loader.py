"""Typed settings: defaults, then a TOML file, then `--set section.key=value`."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import tomli
from pydantic import ValidationError

from tapwalk.errors import InputError, describe_invalid, suggest
from tapwalk.settings.paths import absolute_path
from tapwalk.settings.tables import CORE_TABLES, Table

LARGEST_FILE = 1_000_000

T = TypeVar("T", bound=Table)


class Settings:
    """The settings of a run: one `Table` for each section, the core's and the plugins'.

    `settings[VisionSettings]` returns one table. Settings never change, so each method returns a
    new `Settings`. Start from `default_settings()`.
    """

    def __init__(self, tables: Mapping[str, Table]) -> None:
        self._tables = dict(tables)

    @classmethod
    def defaults(cls, schema: Mapping[str, type[Table]] = CORE_TABLES) -> Settings:
        return cls({name: table() for name, table in schema.items()})

    def __getitem__(self, kind: type[T]) -> T:
        return next(table for table in self._tables.values() if isinstance(table, kind))

    @property
    def table_names(self) -> set[str]:
        return set(self._tables)

    def given(self) -> dict[str, Any]:
        """Return the values that somebody set, as JSON. The rest follow the defaults."""
        tables = {
            name: table.model_dump(mode="json", exclude_unset=True)
            for name, table in self._tables.items()
        }
        return {name: values for name, values in tables.items() if values}

    def updated(self, changes: Mapping[str, Any], source: object = "settings") -> Settings:
        """Return these settings with `changes` applied. An error message names `source`."""
        tables = dict(self._tables)
        for name, values in changes.items():
            if name not in tables:
                raise InputError(f"{source}: unknown table {name}. {suggest(name, tables)}")
            if not isinstance(values, Mapping):
                raise InputError(f"{source}: {name} must be a table, written [{name}]")
            tables[name] = _updated_table(tables[name], name, values, source)
        return Settings(tables)

    def with_absolute_paths(self, folder: Path = Path()) -> Settings:
        """Make every path absolute, so that a run can be resumed from another folder.

        A relative path starts at `folder`.
        """
        return self.with_paths(lambda path: str(absolute_path(path, folder)))

    def with_paths(self, change: Callable[[str], str]) -> Settings:
        """Return these settings with each path in them changed."""
        return self._with_paths(change, {n: table.path_keys for n, table in self._tables.items()})

    def _with_paths(self, change: Callable[[str], str], among: Mapping[str, Any]) -> Settings:
        changes: dict[str, dict[str, object]] = {}
        for name, table in self._tables.items():
            for key in set(table.path_keys).intersection(among.get(name, ())):
                if given := getattr(table, key):
                    changes.setdefault(name, {})[key] = (
                        change(given) if isinstance(given, str) else list(map(change, given))
                    )
        return self.updated(changes)

    def paths(self) -> list[str]:
        given = (getattr(table, key) for table in self._tables.values() for key in table.path_keys)
        return [
            path for each in given for path in ([each] if isinstance(each, str) else each or ())
        ]

    def with_file(self, path: Path) -> Settings:
        """Apply a TOML file. A path in it may start at the current folder, or at the file's."""
        try:
            document = tomli.loads(read_text_file(path))
            updated = self.updated(document, path)
        except (tomli.TOMLDecodeError, RecursionError) as error:
            raise InputError(f"{path}: {error}") from error
        return updated._with_paths(partial(_here_or_in, path.parent), document)

    def with_assignments(self, assignments: Iterable[str], source: str = "--set") -> Settings:
        """Apply `section.key=value` lines, where the value is TOML or a bare word."""
        changes: dict[str, Any] = {}
        for assignment in assignments:
            name, equals, text = assignment.partition("=")
            section, _, key = name.strip().partition(".")
            if not (equals and key):
                raise InputError(f"{source} {assignment}: write it as section.key=value")
            key, _, entry = key.partition(".")
            value = _toml_or_word(text.strip())
            table = changes.setdefault(section, {})
            table[key] = _merged(table.get(key), {entry: value} if entry else value)
        return self.updated(changes, source)


def read_text_file(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: byte {error.start} is not UTF-8. Save it as UTF-8.") from None
    if len(text) > LARGEST_FILE:
        raise InputError(f"{path}: such a file may hold {LARGEST_FILE:,} characters at most")
    return text


def _updated_table(table: Table, name: str, values: Mapping[str, Any], source: object) -> Table:
    known = type(table).model_fields
    merged = table.model_dump(exclude_unset=True)
    for key, value in values.items():
        if key not in known:
            raise InputError(f"{source}: unknown setting {name}.{key}. {suggest(key, known)}")
        merged[key] = _merged(merged.get(key), value)
    try:
        return table.model_validate(merged)
    except ValidationError as error:
        raise InputError(describe_invalid(f"{source}: [{name}]", error)) from error


def _merged(old: object, new: object) -> object:
    return old | new if isinstance(old, dict) and isinstance(new, dict) else new


def _here_or_in(folder: Path, path: str) -> str:
    beside = str(folder / path)
    return beside if os.path.lexists(beside) and not os.path.lexists(path) else path


def _toml_or_word(text: str) -> object:
    try:
        value = tomli.loads(f"value = {text}")["value"]
    except (tomli.TOMLDecodeError, RecursionError):
        return text
    # A number stays text: only its setting knows whether 1234e5678901 is a fingerprint.
    return text if type(value) in (int, float) else value
