"""Edits the text of a flow, and leaves every other byte of it as it was.

The libraries that preserve style do not keep comments with their steps. tomlkit gives the comment
above a step to the step before, and ends new lines with LF in any file. tomlrt deletes the
comments of a removed key, and the loose ones in an inline array. So the text is cut and joined
here, and each result is read back and compared with what was meant.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import tomli

from tapwalk.errors import InputError
from tapwalk.flows.file import step_text, toml_value

Values = Mapping[str, Any]
_Keys = tuple[str, ...]
_Span = tuple[int, int]

_TOKEN = re.compile(
    r'''"""(?:\\.|[^\\])*?"{3,5}|"(?:\\.|[^"\\])*"|'''
    r"""'''.*?'{3,5}|'[^']*'|#[^\r\n]*|[\[\]{}=,\n]|[^\s"'#\[\]{}=,\ufeff]+""",
    re.DOTALL,
)
_REST_OF_LINE = re.compile(r"[^\r\n]*")
_COMMENT_BELOW = re.compile(r"\r?\n[ \t]*#[^\r\n]*")
_ENDS_A_LINE = re.compile(r"[ \t]*(,?)[ \t]*(#[^\r\n]*)?\r?\n")
_HEADER = re.compile(r"\ufeff?\s*(#[^\n]*\n[ \t]*)*")
_BOM = "\ufeff"


@dataclass(frozen=True)
class FlowText:
    """The text of a flow, which must be valid TOML. Each edit returns a new `FlowText`.

    Steps count from 0. `loop_start` follows its step when steps are added, moved or deleted.
    """

    text: str

    @cached_property
    def values(self) -> dict[str, Any]:
        return tomli.loads(self.text.removeprefix(_BOM))

    @property
    def steps(self) -> list[dict[str, Any]]:
        return list(self.values.get("step", []))

    @cached_property
    def blocks(self) -> list[str]:
        """The text of each step, with its comments."""
        return _Layout(self.text).texts_of_steps()

    @property
    def head(self) -> str:
        """The text above the first step."""
        spans = _Layout(self.text).blocks()
        return self.text[: spans[0][0]] if spans else self.text

    @property
    def comments(self) -> list[str]:
        return [token for token in _TOKEN.findall(self.text) if token.startswith("#")]

    def with_top(self, **changes: object) -> FlowText:
        """Set keys at the top of the file. A value of None removes its key."""
        meant = {k: v for k, v in (self.values | changes).items() if v is not None}
        return self._changed(None, self.values, meant)._checked(meant)

    def with_step(self, index: int, step: Values) -> FlowText:
        return self._replaced(index, step, self._changed(index, self.steps[index], step))

    def with_block(self, index: int, step: Values, block: str) -> FlowText:
        """Replace a step by one of the `blocks` of another version, whose values are `step`."""
        return self._replaced(index, step, FlowText(_Layout(self.text).with_block(index, block)))

    def _replaced(self, index: int, step: Values, edited: FlowText) -> FlowText:
        steps = self.steps
        return edited._checked(self.values | {"step": [*steps[:index], step, *steps[index + 1 :]]})

    def inserted(self, index: int, step: Values, block: str = "") -> FlowText:
        """Add a step. It is written anew, unless `block` is its text in another version."""
        order: list[int | Values] = list(range(len(self.steps)))
        order.insert(index, step)
        return self._arranged(order, _Layout(self.text).inserted(index, step, block))

    def deleted(self, index: int) -> FlowText:
        order: list[int | Values] = [n for n in range(len(self.steps)) if n != index]
        return self._arranged(order, _Layout(self.text).deleted(index))

    def moved(self, index: int, to: int) -> FlowText:
        order = list(range(len(self.steps)))
        order.insert(to, order.pop(index))
        return self._arranged([*order], _Layout(self.text).reordered(order))

    def _arranged(self, order: list[int | Values], text: str) -> FlowText:
        """Finish an edit of the steps. `order` has the old index of each step, or a new step."""
        before = self.steps
        steps = [before[each] if isinstance(each, int) else each for each in order]
        edited = FlowText(text)._checked(self.values | {"step": steps})
        start = self.values.get("loop_start", 1) - 1
        if not start:  # the whole flow repeats, whichever step comes first
            return edited
        follows = order.index(start) if start in order else min(start, len(order) - 1)
        if not follows and len(order) == len(before):
            return edited  # a move past the top must not make all of the flow repeat
        return edited.with_top(loop_start=max(follows, 0) + 1)

    def _changed(self, step: int | None, old: Values, new: Values) -> FlowText:
        text = self.text
        for keys, value in _differences(old, new):
            layout = _Layout(text)
            text = layout.with_value(layout.parts_of(step), keys, value)
        return FlowText(text)

    def _checked(self, meant: Values) -> FlowText:
        try:
            if {"step": []} | self.values == {"step": [], **meant}:
                return self
        except tomli.TOMLDecodeError:
            pass
        raise InputError("This change does not fit the way the file is laid out. Edit it as text.")


def _differences(old: Values, new: Values, within: _Keys = ()) -> Iterator[tuple[_Keys, object]]:
    """Yield each key path with its new value. Removals come last, so no table is ever empty."""
    for key, value in new.items():
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            yield from _differences(old[key], value, (*within, key))
        elif key not in old or old[key] != value:
            yield (*within, key), value
    yield from (((*within, key), None) for key in old if key not in new)


@dataclass(frozen=True, slots=True)
class _Part:
    """A `key = value`, a table's header or an item of an array, without what is around it."""

    start: int
    end: int
    value: int | None  # where it begins, if there is a `=`
    keys: _Keys = ()


class _Layout:
    """Finds where the keys and steps stand in a text. Each edit returns the new text."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._top: list[_Part] = []
        self._tables: list[list[_Part]] = []  # of each [[step]], its header first
        self._array: _Part | None = None  # `step = [...]`
        table: _Keys = ()
        for part in self._split(0, len(text), "\n"):
            if part.value is None:
                keys = table = _keys_in(text[part.start : part.end])
            else:
                keys = (*table, *self._keys_of(part))
            if keys[0] != "step":
                self._top.append(_Part(part.start, part.end, part.value, keys))
            elif not table:
                self._array = part
            else:
                if keys == ("step",):
                    self._tables.append([])
                self._tables[-1].append(_Part(part.start, part.end, part.value, keys[1:]))
        array = self._array
        self._items = self._inside(array.value, array.end) if array and array.value else []

    def parts_of(self, step: int | None) -> list[_Part] | _Span:
        """Return the lines of a step or of the file's top, or the span of an inline step."""
        if step is None:
            return self._top
        if self._array:
            return self._items[step].start, self._items[step].end
        return self._tables[step]

    def with_value(self, table: list[_Part] | _Span, keys: _Keys, value: object) -> str:
        parts = table if isinstance(table, list) else self._entries(*table)
        for part in parts:
            if part.value is not None and part.keys == keys[: len(part.keys)]:
                if part.keys != keys:
                    return self.with_value((part.value, part.end), keys[len(part.keys) :], value)
                if isinstance(value, list) and self._text[part.value] == "[":
                    return self._with_items((part.value, part.end), value)
                if value is not None:
                    return self._put((part.value, part.end), toml_value(value))
        if value is None:
            return self._without(table, [part for part in parts if part.keys[: len(keys)] == keys])
        if isinstance(table, list):
            return self._with_line(parts, keys, value)
        at = parts[-1].end if parts else table[0] + 1
        return self._put((at, at), (", " if parts else "") + _entry(keys, value))

    def texts_of_steps(self) -> list[str]:
        layout = _Layout(self._with_last_comma()) if self._has_a_line_each() else self
        return [layout._text[start:end] for start, end in layout.blocks()]

    def with_block(self, index: int, block: str) -> str:
        return self._put(self.blocks()[index], block)

    def inserted(self, index: int, step: Values, block: str) -> str:
        newline = self._newline
        if self._array and not self._has_a_line_each():
            at, new = self._array.end - 1, toml_value(dict(step))
            if index < len(self._items):
                at, new = self._items[index].start, f"{new}, "
            elif self._items:
                at, new = self._items[-1].end, f", {new}"
            return self._put((at, at), new)
        if self._array:
            if (closed := self._with_last_comma()) != self._text:
                return _Layout(closed).inserted(index, step, block)
            new, gap = f"{self._indent(self._items[0])}{toml_value(dict(step))},", newline
        else:
            new, gap = step_text(step).replace("\n", newline), newline * 2
        blocks, new = self.blocks(), block or new
        if not blocks:
            lacking = 0 if not self._text.strip(_BOM) else 1 if self._text.endswith("\n") else 2
            return self._text + newline * lacking + new + newline
        at = blocks[index - 1][1] if index else blocks[0][0]
        return self._put((at, at), gap + new if index else self._below_header(at, new) + gap)

    def deleted(self, index: int) -> str:
        if self._array and not self._has_a_line_each():
            return self._put(self._with_comma(self._items, index), "")
        start, end = self.blocks()[index]
        above = self._text[:start].rstrip("\r\n")
        if not above.strip(_BOM):
            return above + self._text[end:].lstrip("\r\n")
        # The gap above goes with it, unless that would join what is above to what is below.
        is_gap_below = re.compile(r"\r?\n\r?\n|\s*\Z").match(self._text, end)
        if is_gap_below:
            return above + self._text[end:]
        return self._put((start, self._text.index("\n", end) + 1), "")

    def reordered(self, order: list[int]) -> str:
        if self._has_a_line_each() and (closed := self._with_last_comma()) != self._text:
            return _Layout(closed).reordered(order)
        blocks, pieces, done = self.blocks(), [], 0
        for (start, end), former in zip(blocks, order, strict=True):
            block = self._text[slice(*blocks[former])]
            pieces += [self._text[done:start], self._below_header(start, block)]
            done = end
        return "".join(pieces) + self._text[done:]

    def _below_header(self, at: int, block: str) -> str:
        """Keep a step's comment apart from the file's header, of which it would become a part."""
        joins_header = at == self._header_end and "#" in self._text[:at]
        return self._newline + block if joins_header and block.lstrip().startswith("#") else block

    @cached_property
    def _header_end(self) -> int:
        """Where the comments end that the file begins with. They belong to no step."""
        header = _HEADER.match(self._text)
        return self._line_start(header.end()) if header else 0

    def blocks(self) -> list[_Span]:
        """Return the span of each step, with the comments directly above and after it."""
        if self._array and not self._has_a_line_each():
            return [(item.start, item.end) for item in self._items]
        blocks: list[_Span] = []
        for parts in self._tables or [[item] for item in self._items]:
            floor = blocks[-1][1] if blocks else self._header_end
            end = below = self._line_end(parts[-1].end)
            while comment := _COMMENT_BELOW.match(self._text, below):
                below = comment.end()
            is_trailing = re.compile(r"\r?\n[ \t]*\r?\n|\s*\Z").match(self._text, below)
            start = self._comments_above(parts[0].start, floor)
            blocks.append((start, below if is_trailing else end))
        return blocks

    def _with_items(self, array: _Span, values: list[object]) -> str:
        """Rewrite a list. An item that stays keeps the comments above it and beside it."""
        text, newline = self._text, self._newline
        if not any(token[0].startswith("#") for token in _TOKEN.finditer(text, *array)):
            return self._put(array, toml_value(values))
        items = self._inside(*array)
        notes: dict[str, tuple[list[str], str]] = {}
        above: list[str] = []
        written = ""
        starts = {item.start: item for item in items}
        for token in _TOKEN.finditer(text, array[0] + 1, array[1]):
            if item := starts.get(token.start()):
                written = toml_value(tomli.loads(f"v = {text[item.start : item.end]}")["v"])
                notes[written], above = (above, ""), []
            elif token[0] == "\n":
                written = ""
            elif token[0].startswith("#") and written:
                notes[written] = (notes[written][0], f"  {token[0]}")
            elif token[0].startswith("#"):
                above.append(token[0])
        lines = []
        for written in map(toml_value, values):
            before, beside = notes.pop(written, ([], ""))
            lines += [*before, f"{written},{beside}"]
        body = "".join(f"  {line}{newline}" for line in (*lines, *above))
        return self._put(array, f"[{newline}{body}]")

    def _with_line(self, parts: list[_Part], keys: _Keys, value: object) -> str:
        """Add a key after the last line of the innermost table that can hold it."""
        header: _Keys = ()
        last, depth = None, 0
        for part in parts:
            header = part.keys if part.value is None else header
            if header == keys[: len(header)] and len(header) >= depth:
                last, depth = part, len(header)
        line = _entry(keys[depth:], value)
        if last:
            at = self._line_end(last.end)
            return self._put((at, at), self._newline + self._indent(last) + line)
        first = next(self._split(0, len(self._text), "\n"), None)
        if first is None:
            is_open = self._text.strip(_BOM) and not self._text.endswith("\n")
            return self._text + (self._newline if is_open else "") + line + self._newline
        at = self._comments_above(first.start, self._header_end)
        return self._put((at, at), line + self._newline * 2)

    def _without(self, table: list[_Part] | _Span, doomed: list[_Part]) -> str:
        text = self._text
        if not isinstance(table, list):
            entries = self._entries(*table)
            start, end = self._with_comma(entries, entries.index(doomed[-1]))
            rest = _Layout(text[:start] + text[end:])
            if doomed[1:]:  # dotted keys; those before it have not moved
                return rest._without((table[0], table[1] - end + start), doomed[:-1])
            return rest._text
        for part in reversed(doomed):
            start, end = self._line_start(part.start), self._line_end(part.end)
            if comment := text[part.end : end].strip():
                text = text[: part.start] + comment + text[end:]
            else:
                text = text[:start] + re.sub(r"\A\r?\n", "", text[end:])
        return text

    def _with_comma(self, parts: list[_Part], index: int) -> _Span:
        """Return the span of a list's item and of one comma beside it, without any comment."""
        part = parts[index]
        if index == len(parts) - 1 and index:
            before = self._text[parts[index - 1].end : part.start]
            if "#" not in before:
                return parts[index - 1].end, part.end
        comma = re.compile(r"\s*,[ \t]*").match(self._text, part.end)
        return part.start, comma.end() if comma else part.end

    def _has_a_line_each(self) -> bool:
        return bool(self._items) and all(
            not self._text[self._line_start(item.start) : item.start].strip()
            and _ENDS_A_LINE.match(self._text, item.end)
            for item in self._items
        )

    def _with_last_comma(self) -> str:
        end = self._items[-1].end
        return (
            self._text if self._text[end:].lstrip(" \t")[0] == "," else self._put((end, end), ",")
        )

    def _split(self, start: int, end: int, separator: str) -> Iterator[_Part]:
        first = value = None
        last, depth, is_after_equals = start, 0, False
        for match in _TOKEN.finditer(self._text, start, end):
            token = match[0]
            if token == separator and not depth:
                if first is not None:
                    yield _Part(first, last, value)
                first = value = None
            elif token[0] not in "#\n":
                first = match.start() if first is None else first
                value = match.start() if is_after_equals else value
                last, is_after_equals = match.end(), token == "=" and not depth
                depth += (token in ("[", "{")) - (token in ("]", "}"))
        if first is not None:
            yield _Part(first, last, value)

    def _inside(self, start: int, end: int) -> list[_Part]:
        return list(self._split(start + 1, end - 1, ","))

    def _entries(self, start: int, end: int) -> list[_Part]:
        return [_Part(p.start, p.end, p.value, self._keys_of(p)) for p in self._inside(start, end)]

    def _keys_of(self, part: _Part) -> _Keys:
        return _keys_in(self._text[part.start : part.value] + "0")

    def _comments_above(self, at: int, floor: int) -> int:
        start = self._line_start(at)
        while start > floor and floor <= (above := self._line_start(start - 1)) < start:
            # The last line of a multi-line string can look like a comment.
            if not re.fullmatch(r"\s*#.*(?<!\"\"\")(?<!''')", self._text[above:start].rstrip()):
                break
            start = above
        return start

    def _line_start(self, at: int) -> int:
        return self._text.rfind("\n", 0, at) + 1 or int(self._text.startswith(_BOM))

    def _line_end(self, at: int) -> int:
        rest = _REST_OF_LINE.match(self._text, at)
        return rest.end() if rest else at

    def _indent(self, part: _Part) -> str:
        return self._text[self._line_start(part.start) : part.start]

    def _put(self, span: _Span, new: str) -> str:
        return self._text[: span[0]] + new + self._text[span[1] :]


@lru_cache(maxsize=256)
def _keys_in(statement: str) -> _Keys:
    keys, inner = [], tomli.loads(statement)
    while isinstance(inner, dict) and inner:
        ((key, inner),) = inner.items()
        keys.append(key)
    return tuple(keys)


def _entry(keys: _Keys, value: object) -> str:
    return f"{'.'.join(keys)} = {toml_value(value)}"
