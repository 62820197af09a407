"""Reads an R8 or ProGuard mapping file. Classes are indexed by file offset and read on demand."""

from __future__ import annotations

import json
import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO

from tapwalk.api import InputError

LARGEST_MAPPING = 2 * 2**30
_CHUNK = 2**20
_CLASSES_AT_HAND = 256
_UNINDENTED = re.compile(rb"\n([^\s#].*)")
_CLASS = re.compile(rb"(\S+) -> (\S+):\s*(?:#.*)?")
_MEMBER = re.compile(rb"\s*(?:#.*)?|\s+\S+ \S.* -> \S+\s*(?:#.*)?")
_METHOD = re.compile(
    r"\s+(?:(?P<first>\d+):(?P<last>\d+):)?\S+ (?:(?P<owner>[^\s(]+)\.)?(?P<name>[^\s(.]+)\(.*\)"
    r"(?::(?P<start>\d+)(?::(?P<end>\d+))?)? -> (?P<alias>\S+)"
)

Notes = dict[str, dict[str, Any]]
"""R8's `# {"id": ...}` comments, keyed by the last word of their id."""


@dataclass(frozen=True, slots=True)
class Method:
    """One method line of a mapping: the original name, and how its line numbers were changed."""

    owner: str
    name: str
    lines: range | None  # in the obfuscated code
    start: int | None  # in the source
    end: int | None
    notes: Notes = field(default_factory=dict)

    def source_line(self, line: int | None) -> int | None:
        if self.start is None:
            return line
        if line is None or self.lines is None:
            return self.start if self.end in (None, self.start) else None
        return min(self.start + line - self.lines.start, self.end or self.start)


@dataclass(frozen=True, slots=True)
class Class:
    name: str
    methods: dict[str, list[Method]] = field(default_factory=dict)  # by obfuscated name
    notes: Notes = field(default_factory=dict)


class Mapping:
    """An open mapping file. `find` looks a class up by its obfuscated name, through a cache."""

    def __init__(self, file: BinaryIO, path: Path) -> None:
        # Keep the file open, so that a new build can replace it while this one is being explored.
        self._file = file
        self._starts = _class_starts(file, path)
        self.find = lru_cache(_CLASSES_AT_HAND)(self._read_class)

    def _read_class(self, alias: str) -> Class | None:
        if (start := self._starts.get(alias.encode(errors="replace"))) is None:
            return None
        self._file.seek(start)
        lines = (raw.decode(errors="replace") for raw in self._file)
        found = Class(next(lines, "").partition(" ")[0])
        notes = found.notes
        for line in lines:
            if line.lstrip().startswith("#"):
                with suppress(ValueError, KeyError, TypeError, AttributeError, RecursionError):
                    note = json.loads(line.partition("#")[2])
                    notes[note["id"].rpartition(".")[2]] = note
            elif not line[0].isspace():
                break
            elif match := _METHOD.match(line):
                method = _method(match, found.name)
                found.methods.setdefault(match["alias"], []).append(method)
                notes = method.notes
            else:
                notes = {}  # discard the notes that follow a field
        return found


@contextmanager
def open_mapping(path: Path) -> Iterator[Mapping]:
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"android.mapping: {path}: {error.strerror}") from error
    with file:
        yield Mapping(file, path)


def _method(match: re.Match[str], owner: str) -> Method:
    first, last, start, end = (
        int(match[key]) if match[key] else None for key in ("first", "last", "start", "end")
    )
    lines = None if first is None or last is None else range(first, last + 1)
    return Method(match["owner"] or owner, match["name"], lines, start, end)


def _class_starts(file: BinaryIO, path: Path) -> dict[bytes, int]:
    def refusal(line: int, cause: str) -> InputError:
        return InputError(f"{path}: line {line}: not an R8 mapping file: {cause}")

    if not file.seekable() or os.fstat(file.fileno()).st_size > LARGEST_MAPPING:
        raise InputError(f"{path}: a mapping is a plain file of at most 2 GiB")
    offset = file.seek(len(BOM_UTF8) if file.read(len(BOM_UTF8)) == BOM_UTF8 else 0)
    starts: dict[bytes, int] = {}
    lines_before = 0
    while chunk := file.read(_CHUNK) + file.readline(_CHUNK):
        # Check members in the first chunk only. Checking all of a large file would take a minute.
        for number, line in enumerate(() if lines_before else chunk.split(b"\n"), start=1):
            if not (_CLASS.fullmatch(line) or _MEMBER.fullmatch(line)):
                raise refusal(number, _expected(line))
        for found in _UNINDENTED.finditer(b"\n" + chunk):
            if (header := _CLASS.fullmatch(found[1])) is None:
                number = lines_before + chunk.count(b"\n", 0, found.start()) + 1
                raise refusal(number, _expected(found[1]))
            starts[header[2]] = offset + found.start()
        offset += len(chunk)
        lines_before += chunk.count(b"\n")
    if not starts:
        raise refusal(max(lines_before, 1), "it ends without having named a class")
    return starts


def _expected(line: bytes) -> str:
    """Return what is wrong with a line, for an error message.

    The line itself is not quoted, because a file given by mistake may contain secrets.
    """
    if b"\0" in line or line.startswith((b"PK", b"\x1f\x8b")):
        return "it is not UTF-8 text. If it is packed, unpack it"
    if line[:1].isspace():
        return "expected a member, such as `1:4:void open():10:13 -> a`"
    return "expected a class, such as `org.example.Main -> a.b:`"
