"""Keeps the books for one device: what was sent, what came of it, and where that leaves it."""

from __future__ import annotations

import logging
import time
from dataclasses import replace

from tapwalk.device.protocol import Problem
from tapwalk.drive.events import ScreenFound
from tapwalk.drive.findings import result_of
from tapwalk.drive.inputs import CheckedInput
from tapwalk.explore.loop.open_move import OpenMove, compare
from tapwalk.explore.loop.planned_action import PlannedAction
from tapwalk.explore.map.graph import BACK, LAUNCH, NOWHERE
from tapwalk.explore.map.routes import Hop
from tapwalk.explore.state.run_state import RunState
from tapwalk.explore.work.discovery import Discovered
from tapwalk.flows.transcript import transcribe
from tapwalk.store.records import ActionRecord, DeviceRecord, Purpose, Result, Status
from tapwalk.ui.action import Verb
from tapwalk.ui.snapshot import Snapshot, WindowKind

log = logging.getLogger(__name__)

_LONGEST_TRAIL = 60


class Tracker:
    def __init__(self, state: RunState, device_record: DeviceRecord, *, app_is_down: bool) -> None:
        self._state = state
        self._graph = state.graph
        self.device_record = device_record
        self.analysis = state.read(Snapshot(None))
        self.last: ActionRecord | None = None  # as it was sent
        self.surprises = 0  # hops that did not end where they should have
        self.app_is_down = app_is_down  # so the next launch is a fresh one
        self._restart: Hop | None = None  # the hop that this launch completes
        self._move: OpenMove | None = None
        self._side_action: ActionRecord | None = (
            None  # an action of no passage, until its result is seen
        )
        # Since the passage began:
        self._had_outage = False
        self._may_not_have_landed = False

    @property
    def trail(self) -> tuple[str, ...]:
        return self.device_record.trail

    def begin(
        self, planned: PlannedAction, checked: CheckedInput, *, is_fallback: bool, again: bool
    ) -> None:
        """Commit the intent. Only then may the action be sent.

        `again` says that this replaces the last action, which is known not to have landed.
        """
        self._state.actions += not again
        number = self.last.id if again and self.last else self._state.actions
        self.last = sent = self._state.store.put(
            self._describe(number, planned, checked, is_fallback)
        )
        verb = planned.action.verb
        if verb is Verb.OPEN and planned.purpose is not Purpose.FLOW:
            self._open(OpenMove(self._state, planned, sent, None, ()))
        elif planned.key:
            self._open(OpenMove(self._state, planned, sent, self.analysis, self.trail))
        elif verb is Verb.LAUNCH and self.app_is_down:
            launch = replace(planned, key=LAUNCH, hop=self._restart)
            self._open(OpenMove(self._state, launch, sent, None, ()))
        else:
            self._side_action = sent
            if verb in (Verb.STOP, Verb.CLEAR):
                self._open(None)
                self.app_is_down, self._restart = True, planned.hop
            elif self._move and verb is not Verb.WAKE:
                self._move.detour += 1
        self.commit()

    def pass_by(self, result: Result) -> None:
        """Close an input in the midst of a flow, whose screens are not put on the map."""
        if self._side_action:
            self._state.store.put(replace(self._side_action, result=result))
            self._side_action = None

    def withhold_item(self) -> None:
        """The move in hand has failed, and does not settle its item."""
        if self._move:
            self._move.planned = replace(self._move.planned, item=None)

    def not_delivered(self) -> None:
        assert self.last is not None
        self._state.store.put(replace(self.last, result=Result.NOT_DELIVERED))
        if self._side_action is None:
            self._move = None
        self._side_action = None

    def note_outage(self, *, may_not_have_landed: bool = False) -> None:
        """The device failed, so what shows next need not be the doing of the last action."""
        self._had_outage = True
        self._may_not_have_landed |= may_not_have_landed

    def give_back(self) -> None:
        """If the device never returns, another must finish the move that it was in the midst of."""
        move = self._move
        if move and move.planned.item and not move.has_arrived:
            self._state.checklist.update(move.planned.item, status=Status.PENDING)

    def observe(self, snapshot: Snapshot, problems: list[Problem]) -> None:
        """Put a settled snapshot down to the last action."""
        before, self.analysis = self.analysis, self._state.read(snapshot)
        discovered = self._discover() if snapshot.in_app else Discovered()
        fault = self._note(problems)
        if self._side_action:
            result = fault or compare(before, self.analysis, discovered)
            self._state.record(self._side_action, result, self.analysis)
            self._side_action = None
        trail = self.trail
        if (move := self._move) and (fault or self._is_explained_by(move)):
            move.conclude(self.analysis, discovered, fault)
            trail = move.trail[:-1] if move.planned.key == BACK else move.trail
        if fault:
            self._open(None)
            self.app_is_down = not snapshot.in_app
        if snapshot.in_app:
            self.app_is_down, self._restart = False, None
            self._state.latest_screen = self.analysis.identity.id
            self._move_along(trail)
            self._state.limits.enforce(self.analysis.identity.id)

    def commit(self) -> None:
        self._state.store.put(self.device_record)
        self._state.commit()

    def _is_explained_by(self, move: OpenMove) -> bool:
        """Whether the passage is to answer for what is showing. If nothing can be, annul it."""
        front = self.analysis.snapshot.front
        if front is None or front.kind is WindowKind.LOCK:
            self.note_outage(may_not_have_landed=front is not None)  # a dark screen takes no touch
            return False
        if not self._had_outage:
            return True
        if move.has_arrived:
            return False
        item = move.planned.item
        is_in_doubt = self._may_not_have_landed and not (item and item.commits)
        if front.kind is WindowKind.HOME or (is_in_doubt and move.changed_nothing(self.analysis)):
            self._open(None)
            return False
        return True

    def _open(self, move: OpenMove | None) -> None:
        if old := self._move:
            self.surprises += old.is_surprise
            is_unexplained = old.sent.result in (Result.IN_FLIGHT, Result.OUTSIDE)
            if self._had_outage and is_unexplained and not old.has_arrived:
                old.annul()
        self._move = move
        self._had_outage = self._may_not_have_landed = False

    def _describe(
        self, number: int, planned: PlannedAction, checked: CheckedInput, is_fallback: bool
    ) -> ActionRecord:
        snapshot, action = self.analysis.snapshot, planned.action
        screen = self.analysis.identity.id if snapshot.in_app else NOWHERE
        sent = ActionRecord(
            id=number,
            device=self.device_record.id,
            at=time.time(),
            purpose=planned.purpose,
            verb=action.verb,
            label=planned.label,
            screen=screen,
            view=self.analysis.view.id if screen else NOWHERE,
            key=planned.key,
            item=planned.item.id if planned.item else "",
            note=planned.note,
        )
        if planned.purpose is Purpose.FLOW:
            return sent  # what it types, and even where it taps, can be a secret
        x, y = checked.path[0] if checked.path else (None, None)
        return replace(
            sent,
            dump=self._state.keep_dump(snapshot, screen) if screen else "",
            node=action.node.index if action.node else None,
            x=x,
            y=y,
            text="" if action.node and action.node.password else action.text,
            is_fallback=is_fallback,
            step=transcribe(action, snapshot, is_fresh=self.app_is_down),
        )

    def _discover(self) -> Discovered:
        move = self._move
        if (view := self.analysis.view).id not in self._graph.views:
            self._state.check(self.analysis)
            dump = self._state.keep_dump(self.analysis.snapshot, view.screen, is_of_new_view=True)
            self._graph.add_view(replace(view, dump=dump))
        source = move.source if move else next(reversed(self.trail), NOWHERE)
        discovered = self._state.discovery.record(
            self.analysis,
            came_from=self._graph.screens.get(self._graph.screen_of(source)),
            action=self._state.actions,
            by_scrolling=move is not None and move.sent.verb.is_scroll,
        )
        if discovered.is_new_screen:
            self._state.extensions.note(ScreenFound(self._graph.screens[self.analysis.identity.id]))
        return discovered

    def _note(self, problems: list[Problem]) -> Result | None:
        cut_off = self._state.cut_off.pop(self.device_record.id, None)
        cause = cut_off or (self._move.sent if self._move else self.last)
        for problem in problems:
            finding = self._state.add_finding(problem, cause.id if cause else self._state.actions)
            log.warning("Found %s: %s", finding.kind, finding.error)
        return result_of(problems)

    def _move_along(self, trail: tuple[str, ...]) -> None:
        """Extend the trail to here, as Android's back stack would."""
        screens = [self._graph.screen_of(view) for view in trail]
        here = self.analysis.view
        if here.screen in screens:
            trail = trail[: screens.index(here.screen)]
        elif trail and self._graph.screens[screens[-1]].is_popup:
            trail = trail[:-1]  # a menu or a dialog closes when it opens something
        self.device_record = replace(self.device_record, trail=(*trail[-_LONGEST_TRAIL:], here.id))
