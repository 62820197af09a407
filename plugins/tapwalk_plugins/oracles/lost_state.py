"""Notices that what was typed or chosen is gone after a rotation or a return."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from tapwalk.api import Observation, Problem, Role, Snapshot, Verb
from tapwalk_plugins.oracles.reading import (
    Choices,
    Path,
    Place,
    entries_of,
    fields_of,
    place_of,
    problem_on,
    quoted,
    shows,
    undone,
)

_KIND = "lost-state"
_DISTURBANCES = {
    Verb.ROTATE: "a rotation",
    Verb.DARK_MODE: "a change of dark mode",
    Verb.LARGE_FONT: "a change of font size",
    Verb.NARROW_WINDOW: "a change of the window's width",
    Verb.HOME: "going Home and back",
    Verb.RESUME: "",
    Verb.KILL: "a kill in the background",
    Verb.REVOKE: "a kill in the background",
}


@dataclass
class _Disturbed:
    """The screen as it was before a run of disturbances, and the latest of them in words."""

    shown: Snapshot
    choices: dict[str, set[str]]
    places_passed: list[Place]
    by: str = ""
    was_killed: bool = False


class LostState:
    """Compares the screen with itself before the disturbance, until the user does something else.

    A field that is out of sight in landscape is so compared once the display has turned back.
    """

    def __init__(self) -> None:
        self._path = Path()
        self._choices = Choices()
        self._typed: set[str] = set()
        self._disturbed: _Disturbed | None = None

    def __call__(self, step: Observation) -> Iterator[Problem]:
        verb = step.verb
        if verb in _DISTURBANCES and (self._disturbed or step.before.in_app):
            was = self._disturbed or _Disturbed(
                step.before, self._choices.showing, self._path.places[:-1]
            )
            was.by = _DISTURBANCES[verb] or was.by
            was.was_killed |= verb in (Verb.KILL, Verb.REVOKE)
            self._disturbed = was
        elif verb is not None:
            self._disturbed = None
        if step.action and verb is Verb.TYPE:
            self._typed.add(step.action.text)
        self._path.follow(step)
        self._choices.follow(step)
        if (
            self._disturbed
            and step.after.in_app
            and not (step.after.is_busy or step.device_problems)
        ):
            yield from self._losses(step, self._disturbed)

    def _losses(self, step: Observation, was: _Disturbed) -> Iterator[Problem]:
        before, now = place_of(was.shown), place_of(step.after)
        assert before and now
        if before != now:
            yield from self._closed_form(step, was, before, now)
            return
        held = entries_of(step.after)
        for name, old in entries_of(was.shown).items():
            # A setting that a kill resets is forgotten at a restart too, and is reported as that.
            is_setting = old.role is Role.TOGGLE and was.was_killed and self._path.is_in_settings
            new = held.get(name)
            if new and old.value.strip() not in new.value and not is_setting:
                trace = f"It held {quoted(old.value)} before, and {quoted(new.value)} after."
                error = f"{quoted(old.label)} lost what was entered, after {was.by}"
                yield problem_on(step, _KIND, error, trace, name)
                return
        # What a page shows as text may rightly have lived only as long as its process.
        for new_text, old_text in [] if was.was_killed else undone(was.choices, step.after)[:1]:
            error = f"{quoted(new_text)} went back to {quoted(old_text)}, after {was.by}"
            yield problem_on(step, _KIND, error, f"{error}.", "a choice")

    def _closed_form(
        self, step: Observation, was: _Disturbed, before: Place, now: Place
    ) -> Iterator[Problem]:
        """An app may ask for its password on a return, but should not just close a filled form."""
        has_closed = not now.is_popup and (before.is_popup or now in was.places_passed)
        if not has_closed or any(node.password for node in step.after.nodes):
            return
        for field in fields_of(was.shown).values():
            if (
                field.value in self._typed
                and field.value.strip()
                and not shows(step.after, field.value)
            ):
                error = f"{before.name} closed with what was typed in it, after {was.by}"
                trace = f"{quoted(field.label)} held {quoted(field.value)}."
                yield Problem(_KIND, error, trace, (_KIND, before.activity, before.name))
                return
