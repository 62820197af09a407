"""Notices that a setting, or a row that the user made, is gone after a restart."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from tapwalk.api import Node, Observation, Problem, Role, Snapshot, Verb, row_of, without_numbers
from tapwalk_plugins.oracles.reading import (
    SAVES,
    Choices,
    Path,
    Place,
    entries_of,
    fields_of,
    place_of,
    problem_on,
    quoted,
    shows,
    tapped_label,
    texts_of,
    undone,
    worded,
)

_KIND = "lost-data"
_LONGEST_WAY_BACK = 6  # actions. With more, one of them may have changed the thing.
_SHORTEST_NAME = 4


@dataclass
class _Kept:
    """A page as it was last seen, with the things on it that should outlast a restart."""

    shown: Snapshot
    opened_by: str
    switches: set[str]
    choices: dict[str, set[str]]
    rows: list[str]
    actions_since_restart: int | None = None


class Forgotten:
    """Compares a page before a restart with the same page after it.

    It does so only if the user did nothing in between but leave the page and come back.
    """

    def __init__(self) -> None:
        self._path = Path()
        self._choices = Choices()
        self._saved: set[str] = set()  # the first field's text, of each form that was saved
        self._page: Place | None = None
        self._flipped: set[str] = set()  # the switches of that page
        self._kept: dict[Place, _Kept] = {}

    def __call__(self, step: Observation) -> Iterator[Problem]:
        if not step.keeps_data:
            return
        self._path.follow(step)
        self._choices.follow(step)
        self._note_action(step)
        place = place_of(step.after)
        if place is None or place.is_popup or step.after.is_busy:
            return
        kept = self._kept.pop(place, None)
        # A page that another row has opened shows another thing.
        opened_by = self._path.opened_by[-1]
        if kept and kept.actions_since_restart is not None and kept.opened_by == opened_by:
            yield from _losses(step, kept)
        has_save_button = any(n.clickable and SAVES.find(n.label) for n in worded(step.after))
        is_setting = self._path.is_in_settings and not has_save_button
        in_rows = (
            node.wording
            for node in worded(step.after)
            if node.wording in self._saved and _is_listed(node)
        )
        kept = _Kept(
            step.after,
            opened_by,
            set(self._flipped) if is_setting else set(),
            self._choices.showing if is_setting else {},
            list(in_rows),
        )
        if kept.switches or kept.choices or kept.rows:
            self._kept[place] = kept

    def _note_action(self, step: Observation) -> None:
        verb, now = step.verb, place_of(step.after)
        if step.submits and SAVES.find(tapped_label(step)):
            names = [field.value for field in fields_of(step.before).values()][:1]
            self._saved.update(name for name in names if len(name) >= _SHORTEST_NAME)
        if now and not now.is_popup and now != self._page:
            self._page, self._flipped = now, set()
        elif verb is Verb.TAP and now == place_of(step.before):
            old, new = entries_of(step.before), entries_of(step.after)
            changed = {name for name in old.keys() & new.keys() if old[name] != new[name]}
            self._flipped ^= {name for name in changed if new[name].role is Role.TOGGLE}
        for place, kept in list(self._kept.items()):
            if kept.actions_since_restart is not None:
                kept.actions_since_restart += verb is not None
                if kept.actions_since_restart > _LONGEST_WAY_BACK or step.submits:
                    del self._kept[place]
            elif verb is Verb.STOP:
                kept.actions_since_restart = 0
            elif verb not in (None, Verb.BACK):
                del self._kept[place]


def _is_listed(node: Node) -> bool:
    return row_of(node) is not None or any(part.clickable for part in node.ancestors())


def _losses(step: Observation, kept: _Kept) -> Iterator[Problem]:
    old, new = entries_of(kept.shown), entries_of(step.after)
    for name in sorted(kept.switches & old.keys() & new.keys()):
        if old[name].value != new[name].value:
            error = f"The setting {quoted(old[name].label)} is forgotten at a restart"
            trace = f"It was {old[name].value} before, and is {new[name].value} after."
            yield problem_on(step, _KIND, error, trace, name)
    for choice, former in undone(kept.choices, step.after)[:1]:
        error = f"The setting {quoted(choice)} is forgotten at a restart"
        yield problem_on(step, _KIND, error, f"It is back at {quoted(former)}.", "a choice")
    if _is_whole_list_again(kept, step.after):
        for row in [row for row in kept.rows if not shows(step.after, row)][:1]:
            error = f"What was saved on {step.screen.name} is gone after a restart"
            yield problem_on(step, _KIND, error, f"{quoted(row)} was listed before it.", "a row")


def _is_whole_list_again(kept: _Kept, shown: Snapshot) -> bool:
    """Whether nothing is scrolled out of sight, and the page is not that of another thing."""
    around = {without_numbers(n.wording) for n in worded(kept.shown) if not _is_listed(n)}
    still_there = around.intersection(map(without_numbers, texts_of(shown)))
    return not any(n.scrollable for n in shown.nodes) and 2 * len(still_there) >= len(around)
