"""Notices a spinner that never ends, and a screen with no way out."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from tapwalk.api import Node, Observation, Phrases, Problem, Role, Verb, controls_of, row_of
from tapwalk_plugins.oracles.reading import Path, Place, is_web, place_of, problem_on, texts_of

_KIND = "stuck"
_SMALLEST_SPINNER = 8  # pixels
_ENDLESS_BY_DESIGN = Phrases("""
    scanning, searching for, looking for, waiting for, listening, recording, pairing, discovering
""")


def endless_spinner(step: Observation) -> Iterator[Problem]:
    """A settled screen is still busy only if it has outlasted the wait for it."""
    shown = step.after
    if not (shown.in_app and shown.is_busy) or shown.is_between_screens:
        return
    indicators = [node for node in shown.nodes if node.role is Role.SPINNER]
    # With no indicator, what makes it busy is a text such as "Loading…".
    is_waiting = any(map(_spins, indicators)) or not indicators
    if is_waiting and not any(map(_ENDLESS_BY_DESIGN.find, texts_of(shown))):
        when = ", with no network" if Verb.OFFLINE in step.conditions else ""
        error = f"{step.screen.name} never finishes loading{when}"
        problem = problem_on(step, _KIND, error, "It shows that it is busy, and stays so.")
        yield replace(problem, proof=({"do": "expect", "loaded": True},))


def _spins(indicator: Node) -> bool:
    """A long bar may be a gauge, and a spinner in a list may wait for the user to scroll."""
    short, long = sorted([indicator.bounds.width, indicator.bounds.height])
    return short >= _SMALLEST_SPINNER and long < 2 * short and row_of(indicator) is None


class NoWayOut:
    """Notices that BACK does not leave a screen, and that none of its controls has left it."""

    def __init__(self) -> None:
        self._path = Path()
        self._place: Place | None = None
        self._tried: set[str] = set()
        self._has_tried_back = False

    def __call__(self, step: Observation) -> Iterator[Problem]:
        self._path.follow(step)
        shown, place = step.after, place_of(step.after)
        if place != self._place:
            self._place, self._tried, self._has_tried_back = place, set(), False
            return
        if place is None or shown.is_busy or is_web(shown) or step.action is None:
            return
        if step.verb is Verb.BACK and not step.before.has_keyboard:
            # An app may ask for a second BACK, and then says so in a toast.
            self._has_tried_back = step.before.pose == shown.pose and not step.toasts()
        elif step.verb is Verb.TAP and step.action.node:
            self._tried.add(step.action.node.label)
        is_first_page = len(self._path.places) < 2 and not place.is_popup
        if not self._has_tried_back or is_first_page:
            return
        controls = [each.node for each in controls_of(shown)]
        may_hold_more = any(
            n.scrollable or n.role in (Role.FIELD, Role.UNREAD) for n in shown.nodes
        )
        if not may_hold_more and all(n.label in self._tried for n in controls if n.enabled):
            trace = "BACK does nothing there, and no control leads anywhere."
            yield problem_on(step, _KIND, f"{step.screen.name} has no way out", trace, "way out")
