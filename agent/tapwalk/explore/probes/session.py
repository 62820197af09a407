"""What the scripts of one device share, and the single actions that they are made of.

A script is a generator. It yields one action at a time, and the state machine guards it, sends it,
and looks at the screen again before the script goes on.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from typing import Protocol, TypeVar

from tapwalk.drive.analysis import ScreenAnalysis
from tapwalk.drive.managed_device import ManagedDevice
from tapwalk.drive.oracles.rules import FlowRule
from tapwalk.explore.map.graph import BACK
from tapwalk.explore.probes.setting_list import SettingList
from tapwalk.explore.probes.survey import Survey
from tapwalk.explore.state.run_state import RunState
from tapwalk.explore.work.atlas import kind_of_row
from tapwalk.explore.work.data_log import Reading
from tapwalk.explore.work.input_values import unique_for, value_for
from tapwalk.explore.work.planned_action import PUT_KEYBOARD_AWAY, PlannedAction
from tapwalk.explore.work.protection import Protection
from tapwalk.store.records import DeviceRecord, Purpose
from tapwalk.ui.action import UNDO, Action, Verb, leaving_and_returning
from tapwalk.ui.element import Element
from tapwalk.ui.node import Node

T = TypeVar("T")
Script = Generator[PlannedAction | None, None, T]
"""A probe or a part of one, which returns a `T`. It yields None to have the screen read again."""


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
    """The state that the scripts of one device share.

    A script begins off the map, so that what it does to a screen is not taken for the app's own
    behaviour.

    - `needs`: the actions that the script has sent as preparation, for a finding's flow.
    - `refusal`: why the last action was not sent, if it was not.
    - `stays_outside`: True while the script has left the app on purpose.
    - `prefers_own_rows`: True if a row that the run made is to stand in for a row of the map.
    - `has_sought_own_thing`: True once the script has started over in search of such a row.
    - `tour`: the tour whose values the app's settings are known to have.
    - `renamed`: the places that the tour's settings have changed beyond recognition.
    - `picky_forms`: the forms that refuse text in fields whose purpose is not known.
    - `failed_trips`: how often each place could not be reached with those settings.
    - `crashing_rows`: the keys of the rows that have crashed the app on the way to a place.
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
        self.refusal: str | None = None
        self.stays_outside = False
        self.prefers_own_rows = self.has_sought_own_thing = False
        self.tour: int | None = None
        self.renamed: dict[str, str] = {}
        self.failed_trips: Counter[tuple[str, int | None]] = Counter()
        self.crashing_rows: set[str] = set()
        self.picky_forms: set[tuple[str, ...]] = set()
        self.faults_seen = 0
        self.seen_rows: set[str] = set()
        self.survey = Survey(state)
        self.settings = SettingList(self.survey)

    def begin(self, probe: str) -> None:
        self.probe, self.needs, self.renamed = probe, [], {}
        self.stays_outside = self.prefers_own_rows = self.has_sought_own_thing = False
        self.position.leave_map()
        if self.survey.changes != self.state.checklist.changes:
            self.survey = Survey(self.state)
            self.settings = SettingList(self.survey)

    def note_changing_settings(self) -> None:
        """Record that the app's settings must be put back. The next action commits this."""
        self.position.record = replace(self.position.record, has_changed_settings=True)

    @property
    def analysis(self) -> ScreenAnalysis:
        return self.position.analysis

    @property
    def is_web(self) -> bool:
        return self.device.is_web

    @property
    def is_on_popup(self) -> bool:
        return self.analysis.snapshot.is_popup

    @property
    def place(self) -> str:
        place = self.state.atlas.place_of(self.analysis)
        return self.renamed.get(place, place)

    @property
    def trail(self) -> list[str]:
        """The places that BACK should lead through, ending with the current one."""
        screens = map(self.state.graph.screen_of, self.position.record.trail)
        places = list(dict.fromkeys(map(self.state.atlas.place, screens)))
        return [*places[: places.index(self.place) if self.place in places else None], self.place]

    @property
    def content(self) -> tuple[object, ...]:
        """What the screen shows and where, for telling whether an action has changed anything."""
        return tuple((node.wording, node.bounds) for node in self.analysis.snapshot.nodes)

    @property
    def usable(self) -> list[Element]:
        """The controls that can be operated now."""
        return [
            each.element for each in self.analysis.candidates.values() if each.is_open_to_probes
        ]

    @property
    def readings(self) -> list[Reading]:
        """The forms that are showing, each with whose data it holds."""
        return self.state.data.readings(self.position.record.id, self.analysis)

    @property
    def could_show_own_thing(self) -> bool:
        """Whether a form shows existing data, although the run has made such a thing."""
        existing = (each.form for each in self.readings if each.is_existing)
        return any(map(self.state.data.has_made_one_like, existing))

    def may_change(self, key: str) -> bool:
        """Whether another value may be saved in a control that is showing."""
        protection = Protection(self.state.data, self.position.record.id)
        own = (each for each in self.readings if key in each.form.controls)
        return all(protection.may_probe(each, key) for each in own)

    def usual_value(self, field: Node) -> str:
        keys = (e.key for e in self.analysis.elements if e.node is field and e.verb is Verb.TYPE)
        if (chosen := self.state.chosen_text(self.analysis, next(keys, ""))) is not None:
            return chosen
        return value_for(field, self.analysis, self.state.settings, self.state.extensions)

    def unique_value(self, field: Node) -> str:
        return unique_for(field, self.usual_value(field), self.state.actions.count)

    def send(
        self, action: Action, label: str = "", key: str = "", *, purpose: Purpose = Purpose.PROBE
    ) -> Script[bool]:
        """Send an action, and return whether it was sent. Those of `Purpose.FILL` are needs."""
        if self._is_keyboard_in_the_way(action):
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
            text = self.usual_value(element.node)
        action = Action(verb or element.verb, element.node, text or "")
        faults = self.position.faults
        was_sent = yield from self.send(action, element.label, element.key, purpose=purpose)
        if purpose is Purpose.ROUTE and self.position.faults > faults and kind_of_row(element.key):
            self.crashing_rows.add(element.key)
        return was_sent

    def back(self, purpose: Purpose = Purpose.ROUTE) -> Script[bool]:
        return self.send(Action(Verb.BACK), key=BACK, purpose=purpose)

    def open(self, address: str) -> Script[bool]:
        return self.send(Action(Verb.OPEN, text=address), address, purpose=Purpose.ROUTE)

    def disturb(self, verb: Verb) -> Script[None]:
        """Send a disturbance that has no target. Raises `Skip` if the device refuses it."""
        if not (yield from self.send(Action(verb), purpose=Purpose.FILL)):
            raise Skip(self.refusal)

    def leave_and_return(self, step: str) -> Script[None]:
        """Carry out the flow step `background`, `kill` or `revoke`. Raises `Skip` if refused."""
        refusal, faults = None, self.position.faults
        for action in leaving_and_returning(step):
            if self.position.faults > faults:
                self.stays_outside = False
                yield None  # it has crashed in the background, and the recovery launches it
                break
            self.stays_outside = action.verb is not Verb.RESUME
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

    def _is_keyboard_in_the_way(self, action: Action) -> bool:
        shown = self.analysis.snapshot
        if not shown.has_keyboard or action.node is None or action.verb is Verb.TYPE:
            return shown.has_keyboard and action.verb is Verb.BACK
        return any(window.root.bounds.overlaps(action.node.bounds) for window in shown.overlays)
