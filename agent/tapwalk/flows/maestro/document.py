"""Reads YAML into nodes that know their lines, and whose scalars stay exactly as written."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import yaml

from tapwalk.errors import closest
from tapwalk.flows.maestro.remarks import Invalid
from tapwalk.ui.text import one_line

MOST_VALUES = 20_000  # with each alias counted as all that it stands for
MOST_CHARACTERS = 2_000_000  # likewise
DEEPEST_YAML = 60

_LINE_BREAK = re.compile("\r\n|[\n\r\x85\u2028\u2029]")
_COMMENT = re.compile(r"(?:^|\s)(#.*)")
_NULLS = ("", "~", "null", "Null", "NULL")
_FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass(frozen=True, slots=True)
class Node:
    """A value, and the lines that it takes up. One that has a key begins at the key's line."""

    value: str | list[Node] | dict[str, Node] | None
    line: int
    last_line: int

    @property
    def text(self) -> str:
        if not isinstance(self.value, str):
            raise Invalid(self.line, "a text must stand here")
        return self.value

    @property
    def flag(self) -> bool:
        if (flag := _FLAGS.get(self.text.lower())) is None:
            raise Invalid(self.line, "true or false must stand here")
        return flag

    @property
    def items(self) -> list[Node]:
        if not isinstance(self.value, list):
            raise Invalid(self.line, "a list must stand here")
        return self.value

    @property
    def entries(self) -> dict[str, Node]:
        if not isinstance(self.value, dict | None):
            raise Invalid(self.line, "keys with values must stand here")
        return self.value or {}

    def options(self, known: Collection[str], bare: str = "") -> dict[str, Node]:
        """Return the entries that have a value. A lone text is short for the key `bare`."""
        if bare and isinstance(self.value, str):
            return {bare: self}
        for key, node in self.entries.items():
            if key not in known:
                raise Invalid(node.line, unknown("key", key, known))
        return {key: node for key, node in self.entries.items() if node.value is not None}


def unknown(what: str, name: str, known: Collection[str]) -> str:
    hint = f". Did you mean {meant}?" if (meant := closest(name[:100], known)) else ""
    return f"Maestro has no {what} {one_line(name)} here{hint}"


@dataclass(frozen=True, slots=True)
class Document:
    """The `parts` of a file, which `---` separates, and its comments by their lines."""

    parts: list[Node]
    comments: dict[int, str]


def parse(text: str) -> Document:
    """Raises `Invalid` for anything that is not YAML, or is beyond a limit."""
    reader = _Reader(text)
    try:
        return reader.document()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else reader.line
        # It would go on to quote what it found.
        cause = re.split(r",? but | ['\"](?=.{4})", error.problem or "")[0]
        raise Invalid(line, f"this is not YAML: {cause}") from None
    except yaml.reader.ReaderError as error:
        line = len(_LINE_BREAK.split(text[: error.position]))
        raise Invalid(line, "this is not YAML: it has a control character") from None
    except (ValueError, OverflowError):
        raise Invalid(reader.line, "this is not YAML: an escape is out of range") from None


class _Reader:
    """Builds nodes from the parser's events, so that it can stop as soon as a limit is passed."""

    def __init__(self, text: str) -> None:
        self._lines = _LINE_BREAK.split(text)
        self._events: Iterator[yaml.Event] = yaml.parse(text, yaml.BaseLoader)
        self._anchors: dict[str, Node] = {}
        self._text_ends: dict[int, int] = {}  # by line, the column before which # is no comment
        self._values = self._characters = 0
        self.line = 1

    def document(self) -> Document:
        parts = [
            self._node(next(self._events), 0)
            for event in self._events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
        comments = {
            number: found[1]
            for number, line in enumerate(self._lines, start=1)
            if (found := _COMMENT.search(line[self._text_ends.get(number, 0) :]))
        }
        return Document([part for part in parts if part.value is not None], comments)

    def _node(self, event: yaml.Event, depth: int) -> Node:
        assert isinstance(event, yaml.NodeEvent) and event.start_mark
        self.line = line = event.start_mark.line + 1
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise Invalid(line, "this alias has no anchor. Quote a text that begins with *")
            self._count_all(node := self._anchors[event.anchor], depth)
            return replace(node, line=line, last_line=line)
        if getattr(event, "tag", None) not in (None, "tag:yaml.org,2002:str"):
            raise Invalid(line, "Maestro has no tags. Quote a text that begins with !")
        if isinstance(event, yaml.ScalarEvent):
            self._count(event.value, depth)
            node = self._scalar(event)
        else:
            self._count("", depth)
            inner = list(self._inner(depth + 1))
            value = inner if isinstance(event, yaml.SequenceStartEvent) else _mapping(inner)
            node = Node(value, line, inner[-1].last_line if inner else line)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _inner(self, depth: int) -> Iterator[Node]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield self._node(event, depth)

    def _scalar(self, event: yaml.ScalarEvent) -> Node:
        assert event.start_mark and event.end_mark
        first, last = event.start_mark.line + 1, event.end_mark.line + 1
        if "\0" in event.value:
            raise Invalid(first, "a text cannot hold the character 0")
        self._text_ends |= {n: len(self._lines[n - 1]) for n in range(first, last)}
        self._text_ends[last] = event.end_mark.column
        is_null = not (event.style or event.tag) and event.value in _NULLS
        # An emoji may be written as two escapes, one for each half.
        text = event.value.encode("utf-16", "surrogatepass").decode("utf-16")
        return Node(None if is_null else text, first, last)

    def _count_all(self, node: Node, depth: int) -> None:
        self._count(node.value if isinstance(node.value, str) else "", depth)
        if isinstance(node.value, list | dict):
            for inner in node.value.values() if isinstance(node.value, dict) else node.value:
                self._count_all(inner, depth + 1)

    def _count(self, text: str, depth: int) -> None:
        self._values += 1
        self._characters += len(text)
        if depth > DEEPEST_YAML:
            raise Invalid(self.line, f"a file may be nested {DEEPEST_YAML} deep at most")
        if self._values > MOST_VALUES or self._characters > MOST_CHARACTERS:
            limits = f"{MOST_VALUES:,} values and {MOST_CHARACTERS:,} characters"
            raise Invalid(self.line, f"with its aliases expanded, a file may hold {limits}")


def _mapping(keys_and_values: list[Node]) -> dict[str, Node]:
    merged: dict[str, Node] = {}
    own: dict[str, Node] = {}
    for key, value in zip(keys_and_values[::2], keys_and_values[1::2], strict=True):
        if key.text == "<<":
            for source in value.value if isinstance(value.value, list) else [value]:
                merged = source.entries | merged
        elif key.text in own:
            raise Invalid(key.line, f"the key {one_line(key.text)} is given twice")
        else:
            own[key.text] = replace(value, line=key.line)
    return merged | own
