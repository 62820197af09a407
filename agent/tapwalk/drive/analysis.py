"""Works out all that one settled snapshot can tell: its screen, its view and its elements."""

from __future__ import annotations

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from tapwalk.drive.extensions import Extensions
from tapwalk.drive.guard.harms import SIGN_IN
from tapwalk.drive.guard.rules import Guard, GuardDecision
from tapwalk.settings.loader import Settings
from tapwalk.store.reasons import DISABLED, GUARDED, LEFT_TO_FLOW, NEEDS_SECRET, NO_SECRETS
from tapwalk.store.records import View
from tapwalk.ui import layout
from tapwalk.ui.action import Verb
from tapwalk.ui.element import Element
from tapwalk.ui.identity import Identity, identify
from tapwalk.ui.node import Node, Role
from tapwalk.ui.snapshot import Snapshot
from tapwalk.ui.text import digest, without_numbers, without_times
from tapwalk.ui.touch import Surface


@dataclass(frozen=True, slots=True)
class Candidate:
    """An element, with the guard's decision and whatever else keeps it from being tried now."""

    element: Element
    decision: GuardDecision
    obstacle: str | None
    binds_probes: bool = True  # if False, the obstacle is only for mapping

    @property
    def is_open_to_probes(self) -> bool:
        return not (self.obstacle and self.binds_probes)


@dataclass(frozen=True, slots=True)
class Restraint:
    """An obstacle that follows from what the run has done, which no snapshot can show."""

    reason: str
    binds_probes: bool = True


@dataclass(frozen=True, slots=True)
class DueFlow:
    """One of the user's flows whose first target is on the screen, so that it can be played now."""

    name: str
    nodes: Sequence[Node]  # the nodes of this screen that it is going to operate

    @property
    def element(self) -> Element:
        return Element(self.nodes[0], Verb.FLOW, self.name, self.name)


class ScreenAnalysis:
    """One settled snapshot with its identity, its guard and its elements.

    `Tracker` makes one after every look. `due_on` says whether a login is due on the screen,
    and `restrain` returns the restraints on its elements by key. `screens` are those of the map.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        settings: Settings,
        extensions: Extensions | None = None,
        due_on: Callable[[Snapshot, Identity], DueFlow | None] | None = None,
        restrain: Callable[[ScreenAnalysis], Mapping[str, Restraint]] | None = None,
        screens: Container[str] = (),
    ) -> None:
        self._restrain = restrain
        self.snapshot = snapshot
        self.identity = identify(snapshot).as_known_to(screens)
        self.due = due_on(snapshot, self.identity) if due_on else None
        self.guard = Guard(settings, snapshot, self.identity, extensions or Extensions(settings))

    @property
    def elements(self) -> list[Element]:
        return self.guard.elements

    @cached_property
    def candidates(self) -> dict[str, Candidate]:
        """Every element by its key. The keyboard is no obstacle, since it can be put away."""
        surface = Surface(self.snapshot, ignore_keyboard=True)
        judged = [(e, self.guard.judge(e.verb, e.node)) for e in self.elements]
        lack_secrets = {e.node.form for e, decision in judged if decision.objection == NO_SECRETS}
        restraints = self._restrain(self) if self._restrain else {}
        candidates = {}
        for element, decision in judged:
            obstacle = _obstacle(element, decision, surface)
            # A button that is in no form may send any of them.
            lacks_secret = element.node.form in lack_secrets or (
                lack_secrets and not element.node.form
            )
            if lacks_secret and not (obstacle or decision.rules) and _signs_in(element):
                obstacle = NEEDS_SECRET
            if self.due and (element.verb is Verb.ENTER or element.node in self.due.nodes):
                obstacle = LEFT_TO_FLOW + self.due.name
            candidates[element.key] = Candidate(element, decision, obstacle)
            if (restraint := restraints.get(element.key)) and not (obstacle or decision.rules):
                held = Candidate(element, decision, restraint.reason, restraint.binds_probes)
                candidates[element.key] = held
        if self.due:
            candidates[self.due.element.key] = Candidate(self.due.element, GuardDecision(), None)
        return candidates

    @cached_property
    def view(self) -> View:
        keys = tuple(key for key, candidate in self.candidates.items() if not candidate.obstacle)
        state = digest(self.identity.id, self._state())
        # A site's dialog is one screen over every page, but it closes onto the page beneath it.
        place = self.snapshot.front and self.snapshot.front.place
        beneath = [self.snapshot.activity] if place and self.snapshot.is_popup else []
        return View(digest(state, keys, *beneath), self.identity.id, state, keys)

    @cached_property
    def prose(self) -> list[str]:
        """What the screen says outside its controls, with its numbers but no times of day."""
        said = layout.outside_controls(self.snapshot.front) if self.snapshot.front else ()
        return [without_times(node.wording) for node in said if node.wording]

    def matches(self, other: ScreenAnalysis) -> bool:
        """Whether both show the same controls in the same places."""
        return self.snapshot.pose == other.snapshot.pose and self.view == other.view

    def _state(self) -> list[object]:
        """List what could change a control's effect. Rows of data and numbers are left out."""
        if self.snapshot.front is None:
            return []
        state: list[object] = []
        stack = [self.snapshot.front.active]
        while stack:
            node = stack.pop()
            rows = layout.rows_of(node)
            if rows and layout.holds_options(node):
                state += [layout.row_title(row) for row in rows if _holds_checked(row)]
            if node.role is Role.FIELD:
                state.append(node.text not in ("", node.hint) and without_numbers(node.text))
            elif node.role is not Role.NOTICE and (node.wording or node.checkable):
                state.append((without_numbers(node.wording), node.checked, node.enabled))
            stack += [child for child in node.children if not layout.is_row(child)]
        return state


def _signs_in(element: Element) -> bool:
    return element.verb is Verb.ENTER or SIGN_IN.is_whole(element.label)


def _holds_checked(row: Node) -> bool:
    return any(node.checked for node in row.walk())


def _obstacle(element: Element, decision: GuardDecision, surface: Surface) -> str | None:
    if element.node.role is Role.UNREAD:
        return f"it could not be read by sight: {element.node.description}"
    if decision.objection:
        return GUARDED + decision.objection
    if not element.node.enabled:
        return DISABLED
    if element.verb.is_scroll:
        is_free = next(surface.swipes(element.node, element.verb), None) is not None
        return None if is_free else "too close to the screen's edge to swipe"
    is_in_tree = not layout.is_bare_place(element.node)
    if element.verb.is_at_a_point and is_in_tree and surface.point_on(element.node) is None:
        return "covered by another view"
    return None
