"""The moves that every probe's script is made of.

A script is a generator. It yields one action at a time, and the state machine guards it, sends it,
and looks at the screen again before the script goes on.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace
from typing import Protocol, TypeVar

from tapwalk.drive.analysis import Candidate, ScreenAnalysis
from tapwalk.drive.managed_device import ManagedDevice
from tapwalk.drive.oracles.rules import FlowRule
from tapwalk.explore.map.graph import BACK, LAUNCH, NOWHERE, OPEN
from tapwalk.explore.probes.survey import Form, Survey, is_submit, is_switch
from tapwalk.explore.state.run_state import RunState
from tapwalk.explore.work.atlas import Leg, kind_of_row
from tapwalk.explore.work.input_values import OWN_MARK, needs_filling, unique_for, value_for
from tapwalk.explore.work.planned_action import PUT_KEYBOARD_AWAY, PlannedAction
from tapwalk.store.records import DeviceRecord, Item, Purpose
from tapwalk.ui.action import UNDO, Action, Verb, leaving_and_returning
from tapwalk.ui.element import Element
from tapwalk.ui.node import Node

T = TypeVar("T")
Script = Generator[PlannedAction | None, None, T]
"""A probe or a part of one, which returns a `T`. It yields None to have the screen read again."""

UNREACHABLE = "its screen was not reached again on any known route"
_MOST_LEGS = 30
_MOST_WRONG_TURNS = 4
_MOST_SCROLLS = 8
_DEEPEST_FOLD = 3


class Skip(Exception):
    """Ends a probe that cannot be carried out. The message is the reason."""


class Position(Protocol):
    """What a session needs of the `Tracker`."""

    analysis: ScreenAnalysis
    record: DeviceRecord
    last_of_probe: int
    faults: int
    picks: int

    def leave_map(self) -> None: ...

    def return_to_map(self) -> None: ...


class Session:
    """Travels, fills forms and operates controls for the scripts of one device.

    A script begins off the map, so that what it does to a screen is not taken for the app's own
    behaviour. `needs` collects the actions that it sends as preparation, for a finding's flow.
    """

    def __init__(
        self,
        device: ManagedDevice,
        state: RunState,
        position: Position,
        play_rule: Callable[[str, FlowRule, str], Iterator[None]],
    ) -> None:
        self.device = device
        self.state = state
        self.position = position
        self.play_rule = play_rule
        self.probe = ""
        self.needs: list[int] = []
        self.refusal: str | None = None  # why the last action was not sent, if it was not
        self.stays_outside = False
        self.prefers_own_rows = False
        self.tour: int | None = None  # the tour whose values the app's settings are known to have
        self.seen_rows: set[str] = set()
        self._survey = Survey(state)

    def begin(self, probe: str) -> None:
        self.probe, self.needs = probe, []
        self.stays_outside = self.prefers_own_rows = False
        self.position.leave_map()
        if self._survey.changes != self.state.checklist.changes:
            self._survey = Survey(self.state)

    def forget_settings(self) -> None:
        self.tour = None

    def note_changing_settings(self) -> None:
        """Record that the app's settings must be put back. The next action commits this."""
        self.position.record = replace(self.position.record, has_changed_settings=True)

    @property
    def survey(self) -> Survey:
        return self._survey

    @property
    def analysis(self) -> ScreenAnalysis:
        return self.position.analysis

    @property
    def is_web(self) -> bool:
        return self.device.is_web

    @property
    def place(self) -> str:
        return self.state.atlas.place_of(self.analysis)

    @property
    def trail(self) -> list[str]:
        """The places that BACK should lead through, ending with the current one."""
        screens = map(self.state.graph.screen_of, self.position.record.trail)
        places = list(dict.fromkeys(map(self.state.atlas.place, screens)))
        return [*places[: places.index(self.place) if self.place in places else None], self.place]

    # Single actions

    def send(
        self, action: Action, label: str = "", key: str = "", *, purpose: Purpose = Purpose.PROBE
    ) -> Script[bool]:
        """Send an action, and return whether it was sent. Those of `Purpose.FILL` are needs."""
        is_back = action.verb is Verb.BACK
        if self.analysis.snapshot.has_keyboard and (
            is_back or (action.node and action.verb is not Verb.TYPE and self._is_covered(key))
        ):
            yield PUT_KEYBOARD_AWAY
            if (again := self.analysis.candidates.get(key)) and action.node:
                action = replace(action, node=again.element.node)
        self.refusal = None
        self.seen_rows.update(filter(kind_of_row, self.analysis.candidates))
        yield PlannedAction(action, purpose, label, key, probe=self.probe, needs=tuple(self.needs))
        if purpose is Purpose.FILL and self.refusal is None:
            self.needs.append(self.position.last_of_probe)
        return self.refusal is None

    def operate(
        self,
        element: Element,
        purpose: Purpose = Purpose.PROBE,
        verb: Verb | None = None,
        text: str | None = None,
    ) -> Script[bool]:
        if element.verb is Verb.TYPE and text is None:
            text = value_for(
                element.node, self.analysis, self.state.settings, self.state.extensions
            )
        action = Action(verb or element.verb, element.node, text or "")
        return self.send(action, element.label, element.key, purpose=purpose)

    def back(self, purpose: Purpose = Purpose.ROUTE) -> Script[bool]:
        return self.send(Action(Verb.BACK), key=BACK, purpose=purpose)

    def disturb(self, verb: Verb) -> Script[None]:
        """Send a disturbance that has no target. Raises `Skip` if the device refuses it."""
        if not (yield from self.send(Action(verb), purpose=Purpose.FILL)):
            raise Skip(self.refusal)

    def leave_and_return(self, step: str) -> Script[None]:
        """Carry out the flow step `background`, `kill` or `revoke`. Raises `Skip` if refused."""
        refusal, faults = None, self.position.faults
        for action in leaving_and_returning(step):
            if self.position.faults == faults or action.verb is Verb.RESUME:
                self.stays_outside = action.verb is not Verb.RESUME
                if self.position.faults != faults:
                    yield None  # it has crashed in the background, and the recovery launches it
                    break
                yield from self.send(action, purpose=Purpose.FILL)
                refusal = refusal or self.refusal
        if refusal:
            raise Skip(refusal)

    def restart(self, purpose: Purpose = Purpose.FILL, verb: Verb = Verb.STOP) -> Script[None]:
        self.stays_outside = True
        yield from self.send(Action(verb), purpose=Purpose.ROUTE)
        self.stays_outside = False
        yield from self.send(Action(Verb.LAUNCH), purpose=purpose)

    def end_conditions(
        self, purpose: Purpose = Purpose.PROBE, *, all_of_them: bool = False
    ) -> Script[None]:
        for verb in reversed(list(self.device.conditions)):
            if (all_of_them or verb.changes_screens) and verb in self.device.conditions:
                yield from self.send(Action(verb, text=UNDO), purpose=purpose)

    # Finding a control

    def find(self, item: Item, depth: int = 0) -> Script[Element | None]:
        """Bring an item's control within reach, by scrolling or unfolding if need be."""
        place = self.place
        if (element := self._showing(item)) or depth > _DEEPEST_FOLD:
            return element
        candidate = self.analysis.candidates.get(item.key)
        revealer = self.survey.item(place, self.state.atlas.revealer(place, item.key) or "")
        if revealer and not revealer.verb.is_scroll:
            if unfolding := (yield from self.find(revealer, depth + 1)):
                yield from self.operate(unfolding, Purpose.FILL)
            return self._showing(item) if self.place == place else None
        if candidate and not candidate.element.node.enabled:
            return None
        onward = revealer.verb if revealer else Verb.SCROLL_DOWN
        for verb in (onward, onward.opposite):
            if element := (yield from self.scroll_until(lambda: self._showing(item), verb)):
                return element
        return None

    def scroll_until(
        self, look: Callable[[], T | None], verb: Verb = Verb.SCROLL_DOWN
    ) -> Script[T | None]:
        """Scroll until `look` returns something, or the end is reached."""
        place = self.place
        for _ in range(_MOST_SCROLLS):
            usable = (c.element for c in self.analysis.candidates.values() if not c.obstacle)
            scrollers = [e for e in usable if e.verb is verb and not e.is_crosswise]
            if look() or not scrollers or self.place != place:
                break
            before = self._content()
            yield from self.operate(max(scrollers, key=lambda e: e.node.bounds.area), Purpose.ROUTE)
            if self._content() == before:
                break
        return look()

    def rows(self, kind: str = "") -> list[Element]:
        """Return the controls within reach that are in rows, or those of one kind."""
        usable = (c.element for c in self.analysis.candidates.values() if not c.obstacle)
        return [e for e in usable if (own := kind_of_row(e.key)) and kind in ("", own)]

    def own_row(self, kind: str) -> Element | None:
        return next((e for e in reversed(self.rows(kind)) if OWN_MARK in e.key), None)

    def is_made(self, row: Element) -> bool:
        """Whether a row shows what the run typed, or is one that the map does not have."""
        screens = self.state.atlas.screens_of(self.place)
        return OWN_MARK in row.key or not any(
            self.state.checklist.find(s, row.key) for s in screens
        )

    def _showing(self, item: Item) -> Element | None:
        """Return the item's control or, for a row of data, one like it."""
        kind, candidate = kind_of_row(item.key), self.analysis.candidates.get(item.key)
        if kind and self.prefers_own_rows and (own := self.own_row(kind)):
            return own
        if candidate:
            return None if candidate.obstacle else candidate.element
        alike = self.rows(kind) if kind and item.series else []
        return next(iter(alike), None) or (
            self.own_row(kind) if kind and self._was_typed(item) else None
        )

    def _was_typed(self, item: Item) -> bool:
        return OWN_MARK in item.key or item.key.endswith(" in test")

    def _is_covered(self, key: str) -> bool:
        candidate: Candidate | None = self.analysis.candidates.get(key)
        boxes = (window.root.bounds for window in self.analysis.snapshot.overlays)
        return candidate is None or any(
            box.overlaps(candidate.element.node.bounds) for box in boxes
        )

    def _content(self) -> list[object]:
        return [(node.wording, node.bounds) for node in self.analysis.snapshot.nodes]

    # Forms

    def fill(self, form: Form, *, but: str = "", afresh: bool = False) -> Script[None]:
        """Give the form's empty fields, or with `afresh` all of them, valid and unique values."""
        for field in form.fields:
            if field.key == but or self.place != form.place:
                continue
            if element := (yield from self.find(field)):
                usual = value_for(
                    element.node, self.analysis, self.state.settings, self.state.extensions
                )
                if afresh or needs_filling(element.node, usual):
                    yield from self.operate(
                        element, Purpose.FILL, text=self.unique_value(element.node)
                    )
        if Verb.SAMPLE_FILES in self.device.conditions and self.is_web:
            for picker in self.survey.pickers(form.place):  # a page's file fields
                yield from self.use(picker, Purpose.FILL)

    def unique_value(self, field: Node) -> str:
        usual = value_for(field, self.analysis, self.state.settings, self.state.extensions)
        return unique_for(field, usual, self.state.actions.count)

    def fill_for(self, item: Item) -> Script[None]:
        for form in self.survey.forms(self.place) if is_submit(item) else ():
            if form.submit in (item, None) or not self.is_web:
                yield from self.fill(form)

    def use(
        self, item: Item, purpose: Purpose = Purpose.PROBE, verb: Verb | None = None
    ) -> Script[bool]:
        """Find a control and operate it. Enter is pressed in a field that has the focus."""
        if item.verb is Verb.ENTER and item.key not in self.analysis.candidates:
            field = self.analysis.candidates.get(f"{Verb.TAP} {item.key.partition(' ')[2]}")
            if field and not field.obstacle:
                yield from self.operate(field.element, Purpose.FILL)
        element = yield from self.find(item)
        if element is None:
            self.refusal = f'"{item.label}" was not there'
            return False
        if any(item == s.control or item in s.options for s in self.survey.settings):
            self.note_changing_settings()
        return (yield from self.operate(element, purpose, verb))

    # Travel

    def go_to(self, place: str) -> Script[None]:
        """End the conditions, and travel to a place. Raises `Skip` if no route leads there."""
        yield from self.end_conditions()
        shunned: list[Leg] = []
        has_cleared = False
        for _ in range(_MOST_LEGS):
            if self.place == place:
                return
            leg, faults = self._next_leg(place, shunned), self.position.faults
            if leg is None or len(shunned) > _MOST_WRONG_TURNS:
                break
            yield from self._take(leg)
            if self.place == leg.target:
                continue
            if self.position.faults > faults and self.device.may_clear and not has_cleared:
                has_cleared, self.tour = True, None  # what a probe saved may have broken the way
                yield from self.restart(Purpose.ROUTE, Verb.CLEAR)
            else:
                shunned.append(leg)
        raise Skip(UNREACHABLE)

    def come_back(self, place: str) -> Script[bool]:
        """Press BACK while the place lies beneath. Return whether it is showing again."""
        for _ in range(2):
            if self.place != place and place in self.trail:
                yield from self.back()
        return self.place == place

    def _next_leg(self, place: str, shunned: Sequence[Leg]) -> Leg | None:
        if (due := self.analysis.due) and not any(leg.key == due.element.key for leg in shunned):
            if self.state.logins.records[due.name].passes and place not in self.trail:
                return Leg(self.place, due.element.key, place)
        routes = self.state.atlas.routes(self.trail, shunned)
        leg = next((first for reached, first in routes if reached == place), None)
        by_address = self.state.atlas.by_address(place)
        is_far = leg is None or leg.target != place or leg.key == BACK
        may_open = by_address not in shunned and not self.prefers_own_rows
        return (
            by_address
            if by_address and is_far and (may_open or leg is None) and by_address not in shunned
            else leg
        )

    def _take(self, leg: Leg) -> Script[None]:
        due = self.analysis.due
        if leg.key == BACK:
            yield from self.back()
        elif leg.key == LAUNCH:
            yield from self.restart(Purpose.ROUTE)
        elif leg.source == NOWHERE:
            address = leg.key.removeprefix(OPEN)
            yield from self.send(Action(Verb.OPEN, text=address), address, purpose=Purpose.ROUTE)
        elif due and leg.key == due.element.key:
            yield PlannedAction(
                Action(Verb.FLOW, due.element.node), Purpose.FLOW, due.name, leg.key
            )
        elif item := self.survey.item(leg.source, leg.key) or self.state.checklist.find(
            leg.source, leg.key
        ):
            needs = list(self.needs)
            if self.prefers_own_rows and item.series:
                yield from self.scroll_until(lambda: self.own_row(kind_of_row(item.key)))
            # A dialog that a form shows only sometimes is most likely its refusal of empty fields.
            if not (self.state.atlas.is_popup(leg.target) and self.state.atlas.varies(leg)):
                yield from self.fill_for(item)
            yield from self.use(item, Purpose.ROUTE)
            self.needs = needs

    # The controls of a screen

    def use_controls(
        self, place: str, items: Sequence[Item], prepare: Callable[[], Script[None]]
    ) -> Script[None]:
        """Prepare a place, and use each control. If one closes the place, prepare it again."""
        earlier, is_prepared, faults = list(self.needs), False, 0
        for item in [*items] or [None]:
            if not is_prepared:
                yield from self.end_conditions()
                self.needs = list(earlier)
                yield from self.go_to(place)
                faults = self.position.faults
                yield from prepare()
                if self.position.faults > faults and self.place != place:
                    return  # the preparation itself has found a bug
            if item is None:
                return
            prepared, is_popup = list(self.needs), self.analysis.snapshot.is_popup
            yield from self.fill_for(item)
            was_sent = yield from self.use(item)
            if was_sent and is_switch(item) and self.place == place:
                yield from self.use(item)  # put it back
            has_closed = was_sent and (is_popup or self.survey.closes(item)) and self.place != place
            is_prepared = not has_closed and self.position.faults == faults
            is_prepared = is_prepared and (yield from self.come_back(place))
            self.needs = prepared
