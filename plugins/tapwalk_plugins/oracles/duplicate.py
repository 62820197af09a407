"""Notices that a double tap made two of something, or opened a screen twice."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tapwalk.api import Observation, Problem, Snapshot, Verb, row_of, without_numbers
from tapwalk_plugins.oracles.reading import (
    Place,
    fields_of,
    is_web,
    place_of,
    quoted,
    tapped_label,
    worded,
)

_KIND = "duplicate"
_SHORTEST_NAME = 4
_LONGEST_SEARCH = 12  # actions after the tap, within which its result is looked for
_MOST_PAGES = 50  # that are remembered. A form's result shows on a page that was passed lately.


class _Line(NamedTuple):
    """A text and where it stands. Equal lines are the same part of two rows."""

    text: str
    id: str
    depth: int
    is_in_row: bool


@dataclass
class _Submit:
    """A tap that may have made something, and the pages as they were before it."""

    label: str
    place: Place
    names: list[str]  # what was typed
    is_double: bool
    pages: dict[Place, Counter[_Line]]
    actions_since: int = 0


class Duplicate:
    """Looks for two new, equal rows after a double tap.

    A page that shows even one thing twice, as under both "Recent" and "All", is left alone.
    """

    def __init__(self) -> None:
        self._pages: dict[Place, Counter[_Line]] = {}
        self._submitted: Counter[str] = Counter()
        self._shows_twice: set[Place] = set()
        self._submit: _Submit | None = None

    def __call__(self, step: Observation) -> Iterator[Problem]:
        self._note_action(step)
        place, submit = place_of(step.after), self._submit
        if place is None or step.after.is_busy:
            return
        lines = self._remember(place, step.after)
        if submit is None or place in self._shows_twice:
            return
        for text in self._doubled(submit, lines, submit.pages.get(place), step.after):
            if not submit.is_double:
                self._shows_twice.add(place)
                return
            self._submit = None
            error = f"A double tap on {quoted(submit.label)} made two"
            trace = f"{step.screen.name} shows {quoted(text)} twice."
            yield Problem(_KIND, error, trace, (_KIND, submit.place.activity, submit.label))
            return

    def _remember(self, place: Place, shown: Snapshot) -> Counter[_Line]:
        self._pages.pop(place, None)  # so that it becomes the newest
        self._pages[place] = _lines_of(shown)
        if len(self._pages) > _MOST_PAGES:
            del self._pages[next(iter(self._pages))]
        return self._pages[place]

    def _note_action(self, step: Observation) -> None:
        before, is_double = place_of(step.before), step.verb is Verb.DOUBLE_TAP
        if before and (is_double or step.submits):
            typed = (field.value for field in fields_of(step.before).values())
            names = [text for text in typed if len(text) >= _SHORTEST_NAME]
            self._submitted.update(names)
            # If the button stays, with its form still filled, a second tap asks for a second thing.
            has_left = before != place_of(step.after)
            is_used_up = has_left or fields_of(step.before) != fields_of(step.after)
            submit = _Submit(tapped_label(step), before, names, is_double, dict(self._pages))
            self._submit = submit if is_used_up or (names and is_web(step.before)) else None
        elif self._submit and step.verb:
            self._submit.actions_since += 1
            if step.verb is Verb.TYPE or self._submit.actions_since > _LONGEST_SEARCH:
                self._submit = None

    def _doubled(
        self,
        submit: _Submit,
        lines: Counter[_Line],
        earlier: Counter[_Line] | None,
        shown: Snapshot,
    ) -> Iterator[str]:
        gained = lines - (earlier or Counter())
        is_comparable = earlier is not None and not any(node.scrollable for node in shown.nodes)
        for name in submit.names:
            count = max((n for line, n in gained.items() if name in line.text), default=0)
            if count == 2 and (self._submitted[name] == 1 or is_comparable):
                yield name
        if earlier is not None and is_comparable and not (submit.actions_since or submit.names):
            rows = _shapes(lines) - _shapes(earlier)
            if rows and set(rows.values()) == {2} and not _shapes(earlier) - _shapes(lines):
                yield next(line.text for line in gained if line.is_in_row)


def _lines_of(shown: Snapshot) -> Counter[_Line]:
    return Counter(
        _Line(node.wording, node.resource_id, len(list(node.ancestors())), row_of(node) is not None)
        for node in worded(shown)
    )


def _shapes(lines: Counter[_Line]) -> Counter[_Line]:
    in_rows = (line for line in lines.elements() if line.is_in_row)
    return Counter(line._replace(text=without_numbers(line.text)) for line in in_rows)


class OpenedTwice:
    """Notices that after a double tap it takes two BACKs to leave the screen that it opened."""

    def __init__(self) -> None:
        self._opener: tuple[str, Place] | None = None
        self._backs = 0

    def __call__(self, step: Observation) -> Iterator[Problem]:
        before, now = place_of(step.before), place_of(step.after)
        if step.verb is Verb.DOUBLE_TAP and before and now and before != now:
            self._opener, self._backs = (tapped_label(step), before), 0
        elif step.verb is Verb.BACK and self._opener and not step.before.has_keyboard:
            label, origin = self._opener
            is_unchanged = step.before.pose == step.after.pose
            if self._backs == 1 and now == origin and before:
                error = f"A double tap on {quoted(label)} opened {before.name} twice"
                trace = "The first BACK showed the same screen again."
                yield Problem(_KIND, error, trace, (_KIND, origin.activity, before.activity))
            # An app may ask for a second BACK, and then says so in a toast.
            if self._backs or not is_unchanged or step.toasts():
                self._opener = None
            self._backs += 1
        elif step.verb not in (None, Verb.BACK):
            self._opener = None
