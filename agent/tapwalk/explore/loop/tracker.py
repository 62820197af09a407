"""Keeps the books for one device: what was sent, what came of it, and where that leaves it."""

from __future__ import annotations

import logging
import time
from dataclasses import replace

from tapwalk.device.protocol import Problem
from tapwalk.drive.events import ScreenFound
from tapwalk.drive.findings import result_of
from tapwalk.drive.inputs import Aimed
from tapwalk.explore.loop.open_move import Passage, compare
from tapwalk.explore.loop.planned_action import Step
from tapwalk.explore.map.graph import BACK, LAUNCH, NOWHERE
from tapwalk.explore.map.routes import Hop
from tapwalk.explore.state.run_state import Ledger
from tapwalk.explore.work.discovery import Discovered
from tapwalk.flows.transcript import transcribe
from tapwalk.store.records import Position, Purpose, Result, Sent, Status
from tapwalk.ui.action import Verb
from tapwalk.ui.snapshot import Snapshot, WindowKind

log = logging.getLogger(__name__)

_LONGEST_TRAIL = 60


class Tracker:
    def __init__(self, ledger: Ledger, position: Position, *, app_is_down: bool) -> None:
        self._ledger = ledger
        self._graph = ledger.graph
        self.position = position
        self.reading = ledger.read(Snapshot(None))
        self.last: Sent | None = None  # as it was sent
        self.surprises = 0  # hops that did not end where they should have
        self.app_is_down = app_is_down  # so the next launch is a fresh one
        self._restart: Hop | None = None  # the hop that this launch completes
        self._passage: Passage | None = None
        self._errand: Sent | None = None  # an action of no passage, until its result is seen
        # Since the passage began:
        self._is_disturbed = False
        self._may_not_have_landed = False

    @property
    def trail(self) -> tuple[str, ...]:
        return self.position.trail

    def begin(self, step: Step, aimed: Aimed, *, is_fallback: bool, again: bool) -> None:
        """Commit the intent. Only then may the action be sent.

        `again` says that this replaces the last action, which is known not to have landed.
        """
        self._ledger.actions += not again
        number = self.last.id if again and self.last else self._ledger.actions
        self.last = sent = self._ledger.store.put(self._describe(number, step, aimed, is_fallback))
        verb = step.action.verb
        if verb is Verb.OPEN and step.purpose is not Purpose.FLOW:
            self._open(Passage(self._ledger, step, sent, None, ()))
        elif step.key:
            self._open(Passage(self._ledger, step, sent, self.reading, self.trail))
        elif verb is Verb.LAUNCH and self.app_is_down:
            launch = replace(step, key=LAUNCH, hop=self._restart)
            self._open(Passage(self._ledger, launch, sent, None, ()))
        else:
            self._errand = sent
            if verb in (Verb.STOP, Verb.CLEAR):
                self._open(None)
                self.app_is_down, self._restart = True, step.hop
            elif self._passage and verb is not Verb.WAKE:
                self._passage.detour += 1
        self.commit()

    def pass_by(self, result: Result) -> None:
        """Close an input in the midst of a flow, whose screens are not put on the map."""
        if self._errand:
            self._ledger.store.put(replace(self._errand, result=result))
            self._errand = None

    def withhold_item(self) -> None:
        """The move in hand has failed, and does not settle its item."""
        if self._passage:
            self._passage.step = replace(self._passage.step, item=None)

    def not_delivered(self) -> None:
        assert self.last is not None
        self._ledger.store.put(replace(self.last, result=Result.NOT_DELIVERED))
        if self._errand is None:
            self._passage = None
        self._errand = None

    def disturb(self, *, may_not_have_landed: bool = False) -> None:
        """The device failed, so what shows next need not be the doing of the last action."""
        self._is_disturbed = True
        self._may_not_have_landed |= may_not_have_landed

    def give_back(self) -> None:
        """If the device never returns, another must finish the move that it was in the midst of."""
        passage = self._passage
        if passage and passage.step.item and not passage.has_arrived:
            self._ledger.checklist.update(passage.step.item, status=Status.PENDING)

    def observe(self, snapshot: Snapshot, problems: list[Problem]) -> None:
        """Put a settled snapshot down to the last action."""
        before, self.reading = self.reading, self._ledger.read(snapshot)
        discovered = self._discover() if snapshot.in_app else Discovered()
        fault = self._note(problems)
        if self._errand:
            result = fault or compare(before, self.reading, discovered)
            self._ledger.record(self._errand, result, self.reading)
            self._errand = None
        trail = self.trail
        if (passage := self._passage) and (fault or self._is_explained_by(passage)):
            passage.conclude(self.reading, discovered, fault)
            trail = passage.trail[:-1] if passage.step.key == BACK else passage.trail
        if fault:
            self._open(None)
            self.app_is_down = not snapshot.in_app
        if snapshot.in_app:
            self.app_is_down, self._restart = False, None
            self._ledger.latest_screen = self.reading.identity.id
            self._move_along(trail)
            self._ledger.limits.enforce(self.reading.identity.id)

    def commit(self) -> None:
        self._ledger.store.put(self.position)
        self._ledger.commit()

    def _is_explained_by(self, passage: Passage) -> bool:
        """Whether the passage is to answer for what is showing. If nothing can be, annul it."""
        front = self.reading.snapshot.front
        if front is None or front.kind is WindowKind.LOCK:
            self.disturb(may_not_have_landed=front is not None)  # a dark screen takes no touch
            return False
        if not self._is_disturbed:
            return True
        if passage.has_arrived:
            return False
        item = passage.step.item
        is_in_doubt = self._may_not_have_landed and not (item and item.commits)
        if front.kind is WindowKind.HOME or (is_in_doubt and passage.changed_nothing(self.reading)):
            self._open(None)
            return False
        return True

    def _open(self, passage: Passage | None) -> None:
        if old := self._passage:
            self.surprises += old.is_surprise
            is_unexplained = old.sent.result in (Result.IN_FLIGHT, Result.OUTSIDE)
            if self._is_disturbed and is_unexplained and not old.has_arrived:
                old.annul()
        self._passage = passage
        self._is_disturbed = self._may_not_have_landed = False

    def _describe(self, number: int, step: Step, aimed: Aimed, is_fallback: bool) -> Sent:
        snapshot, action = self.reading.snapshot, step.action
        screen = self.reading.identity.id if snapshot.in_app else NOWHERE
        sent = Sent(
            id=number,
            device=self.position.id,
            at=time.time(),
            purpose=step.purpose,
            verb=action.verb,
            label=step.label,
            screen=screen,
            view=self.reading.view.id if screen else NOWHERE,
            key=step.key,
            item=step.item.id if step.item else "",
            note=step.note,
        )
        if step.purpose is Purpose.FLOW:
            return sent  # what it types, and even where it taps, can be a secret
        x, y = aimed.path[0] if aimed.path else (None, None)
        return replace(
            sent,
            dump=self._ledger.keep_dump(snapshot, screen) if screen else "",
            node=action.node.index if action.node else None,
            x=x,
            y=y,
            text="" if action.node and action.node.password else action.text,
            is_fallback=is_fallback,
            step=transcribe(action, snapshot, is_fresh=self.app_is_down),
        )

    def _discover(self) -> Discovered:
        passage = self._passage
        if (view := self.reading.view).id not in self._graph.views:
            self._ledger.check(self.reading)
            dump = self._ledger.keep_dump(self.reading.snapshot, view.screen, is_of_new_view=True)
            self._graph.add_view(replace(view, dump=dump))
        source = passage.source if passage else next(reversed(self.trail), NOWHERE)
        discovered = self._ledger.discovery.take_in(
            self.reading,
            came_from=self._graph.screens.get(self._graph.screen_of(source)),
            action=self._ledger.actions,
            by_scrolling=passage is not None and passage.sent.verb.is_scroll,
        )
        if discovered.is_new_screen:
            self._ledger.extensions.note(ScreenFound(self._graph.screens[self.reading.identity.id]))
        return discovered

    def _note(self, problems: list[Problem]) -> Result | None:
        cut_off = self._ledger.cut_off.pop(self.position.id, None)
        cause = cut_off or (self._passage.sent if self._passage else self.last)
        for problem in problems:
            finding = self._ledger.add_finding(problem, cause.id if cause else self._ledger.actions)
            log.warning("Found %s: %s", finding.kind, finding.error)
        return result_of(problems)

    def _move_along(self, trail: tuple[str, ...]) -> None:
        """Extend the trail to here, as Android's back stack would."""
        screens = [self._graph.screen_of(view) for view in trail]
        here = self.reading.view
        if here.screen in screens:
            trail = trail[: screens.index(here.screen)]
        elif trail and self._graph.screens[screens[-1]].is_popup:
            trail = trail[:-1]  # a menu or a dialog closes when it opens something
        self.position = replace(self.position, trail=(*trail[-_LONGEST_TRAIL:], here.id))
