"""Edits the text of a flow, and keeps the comments and layout of everything else.

tomlrt makes the edits. Each result is read back and compared with what was meant, so an edit that
does not fit a file's layout is refused and never saved wrongly.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile
from typing import Any, NamedTuple

import tomli
import tomlrt

from tapwalk.errors import InputError
from tapwalk.flows.file import step_text, toml_value

Values = Mapping[str, Any]
_Lines = tuple[str | None, ...]  # as tomlrt gives them: a comment's text, or None for a blank line

_BOM = "\ufeff"
_COMMENT_LINE = re.compile(r"^[ \t]*# ?([^\r\n]*)", re.M)
# tomlrt deletes a key's comments with it. So a key is given this value, and cut from the text.
_REMOVED = "tapwalk: removed"
_REMOVED_KEY = re.compile(rf"""^([ \t]*)[^#\n]*["']{_REMOVED}["'][ \t]*(\r?\n|\Z)?""", re.M)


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

    def with_top(self, **changes: object) -> FlowText:
        """Set keys at the top of the file. A value of None removes its key."""
        meant = {k: v for k, v in (self.values | changes).items() if v is not None}
        _update(document := self._document(), self.values, meant)
        return self._checked(document, meant)

    def with_step(self, index: int, step: Values) -> FlowText:
        steps, document = self.steps, self._document()
        _update(document["step"][index], steps[index], step)
        steps[index] = dict(step)
        return self._checked(document, self.values | {"step": steps})

    def inserted(self, index: int, step: Values) -> FlowText:
        order, document = list(range(len(self.steps))), self._document()
        gaps = _gaps_in(document)
        if isinstance(steps := document.setdefault("step", tomlrt.AoT()), tomlrt.AoT):
            steps.insert(index, tomlrt.loads(step_text(step) + "\n")["step"][0])
        else:
            steps.insert(index, _new_value(dict(step)))
        order.insert(index, len(order))
        return self._arranged(document, gaps, order, [*self.steps, dict(step)])

    def deleted(self, index: int) -> FlowText:
        order, document = list(range(len(self.steps))), self._document()
        gaps = _gaps_in(document)
        del document["step"][index], order[index]
        return self._arranged(document, gaps, order, self.steps)

    def moved(self, index: int, to: int) -> FlowText:
        order, document = list(range(len(self.steps))), self._document()
        gaps = _gaps_in(document)
        order.insert(to, order.pop(index))
        _move(document["step"], index, to)
        return self._arranged(document, gaps, order, self.steps)

    def _arranged(
        self, document: tomlrt.Document, gaps: list[_Gap], order: list[int], steps: list[Any]
    ) -> FlowText:
        """Finish an edit of the list of steps. `order` has each one's index in `steps`."""
        if gaps:
            _carry_comments(document, gaps, order)
        edited = self._checked(document, self.values | {"step": [steps[n] for n in order]})
        start = self.values.get("loop_start", 1) - 1
        if not start:  # the whole flow repeats, whichever step comes first
            return edited
        follows = order.index(start) if start in order else min(start, len(order) - 1)
        if not follows and len(order) == len(self.steps):
            return edited  # a move past the top must not make all of the flow repeat
        return edited.with_top(loop_start=max(follows, 0) + 1)

    def _document(self) -> tomlrt.Document:
        return tomlrt.loads(self.text.removeprefix(_BOM))

    def _checked(self, document: tomlrt.Document, meant: Values) -> FlowText:
        text = _REMOVED_KEY.sub(lambda key: key[1] if key[2] is None else "", document.render())
        # tomlrt respells a comment that it is handed, so that `#####` would become `# ####`.
        lines = {found[0]: found[1] for found in _COMMENT_LINE.finditer(self.text.lstrip(_BOM))}
        spelt = {comment: line for line, comment in lines.items()}
        text = _COMMENT_LINE.sub(lambda c: c[0] if c[0] in lines else spelt.get(c[1], c[0]), text)
        edited = FlowText((_BOM if self.text.startswith(_BOM) else "") + text)
        with suppress(tomli.TOMLDecodeError):
            if {"step": []} | edited.values == {"step": [], **meant}:
                return edited
        raise InputError("This change does not fit the way the file is laid out. Edit it as text.")


def _update(table: Any, old: Values, new: Values) -> None:
    """Change only the keys that differ. Removals come last, so that no table is ever empty."""
    for key, value in new.items():
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            _update(table[key], old[key], value)
        elif isinstance(value, list) and isinstance(table.get(key), tomlrt.Array):
            _update_list(table[key], value)
        elif key not in old or old[key] != value:
            table[key] = _new_value(value)
    for key in old.keys() - new.keys():
        if not table.is_inline and (key in table.comments or key in table.leading_block):
            table[key] = _REMOVED
        else:
            del table[key]


def _update_list(array: tomlrt.Array, values: list[Any]) -> None:
    """Edit a list in place, so that the items that stay keep their comments."""
    for place, value in enumerate(values):
        if value not in array[place:]:
            array.insert(place, _new_value(value))
        elif (former := array.index(value, place)) != place:
            _move(array, former, place)
    del array[len(values) :]


def _move(items: list[Any], index: int, to: int) -> None:
    """Sorting is the one way to reorder that keeps each item's comments and spelling."""
    places = [place if place != index else to - 0.5 + (to > index) for place in range(len(items))]
    items.sort(key=lambda _: places.pop(0))


def _new_value(value: Any) -> Any:
    return tomlrt.loads(f"value = {toml_value(value)}")["value"]


class _Gap(NamedTuple):
    """The lines between two [[step]] tables, or above the first, or below the last."""

    trailing: _Lines  # comments that touch the step above, and belong to it
    loose: _Lines  # blank lines and the comments among them, which stay where they are
    leading: _Lines  # comments that touch the step below, and belong to it


def _gaps_in(document: tomlrt.Document) -> list[_Gap]:
    if not isinstance(steps := document.get("step"), tomlrt.AoT):
        return []  # in an inline array, tomlrt keeps each item's comments with it
    gaps = []
    for place, (holder, name) in enumerate(_places_of_gaps(document)):
        lines = getattr(holder, name)
        blanks = [number for number, line in enumerate(lines) if line is None]
        is_last = place == len(steps)
        start = blanks[0] if place and blanks else len(lines) if holder is document else 0
        end = len(lines) if is_last else blanks[-1] + 1 if blanks else 0
        gaps.append(_Gap(lines[:start], lines[start:end], lines[end:]))
    return gaps


def _carry_comments(document: tomlrt.Document, gaps: list[_Gap], order: list[int]) -> None:
    """Rewrite the gaps, since tomlrt gives a step's trailing comments to the next table."""
    total, loose = len(gaps) - 1, [gap.loose for gap in gaps]
    if len(order) > total:
        loose.insert(order.index(total) or 1, (None,))
    for gone in set(range(total)).difference(order):
        above, below = loose[gone : gone + 2]
        loose[gone : gone + 2] = [above + below[1:] if gone < total - 1 else above[:-1] + below]
    trailing = [(), *(gaps[n + 1].trailing if n < total else () for n in order)]
    leading = [*(gaps[n].leading if n < total else () for n in order), ()]
    places = _places_of_gaps(document)
    for (holder, name), *parts in zip(places, trailing, loose, leading, strict=False):
        lines = parts[0] + parts[1] + parts[2]
        if getattr(holder, name) != lines:
            setattr(holder, name, lines)


def _places_of_gaps(document: tomlrt.Document) -> list[tuple[object, str]]:
    """Return the object and the attribute under which tomlrt keeps each gap."""
    later = [document[key] for key in dropwhile("step".__ne__, document) if key != "step"]
    tables = [*document["step"], *later[:1]]
    places = [(table, "header_leading_block") for table in tables]
    return places if later else [*places, (document, "epilogue")]
