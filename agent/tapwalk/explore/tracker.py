"""Keeps the books for one device: what was sent, what came of it, and where that leaves it."""

from __future__ import annotations

import logging
import time
from dataclasses import dataclass, field, replace
from typing import Any

from tapwalk.device.protocol import Problem
from tapwalk.drive.hands import Aimed
from tapwalk.drive.reading import Reading
from tapwalk.explore.discovery import Discovered
from tapwalk.explore.graph import BACK, LAUNCH, NOWHERE
from tapwalk.explore.ledger import TRIED_AGAIN, Ledger
from tapwalk.explore.routes import Hop
from tapwalk.settings import LimitSettings
from tapwalk.store.records import Edge, Item, Position, Purpose, Rank, Result, Sent, Status
from tapwalk.ui.action import Action, Verb
from tapwalk.ui.snapshot import Snapshot

log = logging.getLogger(__name__)

_LONGEST_TRAIL = 60


@dataclass(frozen=True)
class Step:
    """An action that has been decided on, and why."""

    action: Action
    purpose: Purpose
    label: str = ""
    key: str = ""  # of the edge that it travels, if it travels one
    item: Item | None = None
    hop: Hop | None = None
    note: str = ""


@dataclass
class _Passage:
    """A move from one view. It is open to correction until the next move begins, since a dialog
    may have to be answered on the way and the app may be slow to react."""

    step: Step
    sent: Sent
    source: str
    pose: str
    trail: tuple[str, ...]
    via: str = ""
    detour: int = 0
    edge: Edge | None = None
    discovered: Discovered = field(default_factory=Discovered)


class Tracker:
    def __init__(self, ledger: Ledger, position: Position) -> None:
        self._ledger = ledger
        self._checklist = ledger.checklist
        self._graph = ledger.graph
        self.position = position
        self.reading = Reading(Snapshot(None), ledger.settings)
        self.last: Sent | None = None
        self.surprises = 0  # hops that did not end where they should have
        self._passage: _Passage | None = None
        self._app_is_down = False
        self._restart: Hop | None = None  # the hop that the next launch completes

    @property
    def trail(self) -> tuple[str, ...]:
        return self.position.trail

    def expect_fresh_launch(self) -> None:
        self._app_is_down = True

    def begin(self, step: Step, aimed: Aimed, *, is_fallback: bool, again: bool) -> None:
        """Commit the intent. Only then may the action be sent.

        `again` says that this replaces the last action, which is known not to have landed.
        """
        reading, action = self.reading, step.action
        in_app = reading.snapshot.in_app
        screen = reading.identity.id if in_app else NOWHERE
        self._ledger.actions += not again
        point = aimed.path[0] if aimed.path else (None, None)
        self.last = sent = Sent(
            id=self.last.id if again and self.last else self._ledger.actions,
            device=self.position.id,
            at=time.time(),
            purpose=step.purpose,
            verb=action.verb,
            label=step.label,
            screen=screen,
            key=step.key,
            item=step.item.id if step.item else "",
            dump=self._ledger.keep_dump(reading.snapshot, screen) if in_app else "",
            node=action.node.index if action.node else None,
            x=point[0],
            y=point[1],
            text="" if action.node and action.node.password else action.text,
            is_fallback=is_fallback,
            note=step.note,
        )
        if action.verb is Verb.STOP:
            self._passage, self._app_is_down, self._restart = None, True, step.hop
        elif action.verb is Verb.LAUNCH and self._app_is_down:
            launch = replace(step, key=LAUNCH, hop=self._restart)
            self._passage = _Passage(launch, sent, NOWHERE, "", ())
            self._app_is_down, self._restart = False, None
        elif step.key:
            self._passage = _Passage(step, sent, reading.view.id, reading.snapshot.pose, self.trail)
        elif self._passage:
            self._passage.detour += 1
        self._ledger.store.put(sent)
        self.commit()

    def amend(self, **changes: Any) -> None:
        """Correct the record of the action in flight."""
        assert self.last is not None
        if changes.get("result") is Result.NOT_DELIVERED and self._is_passage(self.last):
            self._passage = None
        self.last = self._ledger.store.put(replace(self.last, **changes))

    def observe(self, snapshot: Snapshot, problems: list[Problem]) -> Discovered:
        """Put a settled snapshot down to the last action."""
        before, self.reading = self.reading, Reading(snapshot, self._ledger.settings)
        discovered = self._discover() if snapshot.in_app else Discovered()
        fault = self._note_problems(problems)
        if self.last and self.last.result is Result.IN_FLIGHT and not self._is_passage(self.last):
            result = fault or self._result(before.identity.id, before.snapshot.pose, discovered)
            self.last = self._record(self.last, result)
        if self._passage:
            self._conclude(self._passage, discovered, fault)
        elif snapshot.in_app:
            self._move_along(self.trail)
        if snapshot.in_app:
            self._ledger.limits.enforce(self.reading.identity.id)
        return discovered

    def commit(self) -> None:
        self._ledger.store.put(self.position)
        self._ledger.commit()

    def _is_passage(self, sent: Sent) -> bool:
        return self._passage is not None and self._passage.sent.id == sent.id

    def _discover(self) -> Discovered:
        passage = self._passage
        source = passage.source if passage else next(reversed(self.trail), NOWHERE)
        return self._ledger.discovery.take_in(
            self.reading,
            came_from=self._graph.screens.get(self._graph.screen_of(source)),
            action=self._ledger.actions,
            by_scrolling=passage is not None and passage.sent.verb.is_scroll,
        )

    def _note_problems(self, problems: list[Problem]) -> Result | None:
        passage = self._passage
        for problem in problems:
            source, sent = (passage.source, passage.sent) if passage else (NOWHERE, None)
            finding = self._ledger.add_finding(problem, source, sent)
            log.warning("Found a %s: %s", finding.kind, finding.error)
        if not problems:
            return None
        self._app_is_down = not self.reading.snapshot.in_app
        return Result.ANR if problems[-1].kind == Result.ANR else Result.CRASH

    def _result(self, screen: str, pose: str, discovered: Discovered) -> Result:
        if not self.reading.snapshot.in_app:
            return Result.OUTSIDE
        if discovered.is_new_screen:
            return Result.NEW_SCREEN
        if self.reading.identity.id != screen:
            return Result.KNOWN_SCREEN
        return Result.NO_CHANGE if self.reading.snapshot.pose == pose else Result.CHANGED

    def _record(self, sent: Sent, result: Result) -> Sent:
        front = self.reading.snapshot.front
        if self.reading.snapshot.in_app:
            led_to, place = self.reading.identity.id, self.reading.identity.name
        else:
            led_to = place = front.package if front else ""
        if (sent.result, sent.led_to) != (result, led_to):
            what = " ".join(filter(None, [sent.verb, sent.label and f'"{sent.label}"', sent.note]))
            log.info("#%d %s %s: %s (%s)", sent.id, sent.purpose, what, result, place)
        return self._ledger.store.put(replace(sent, result=result, led_to=led_to))

    def _conclude(self, passage: _Passage, discovered: Discovered, fault: Result | None) -> None:
        snapshot = self.reading.snapshot
        target = self.reading.view.id if snapshot.in_app else NOWHERE
        if passage.edge and passage.edge.target == target and not fault:
            return
        if self.last and self._is_passage(self.last):
            passage.sent = self.last
        if snapshot.front and not snapshot.in_app:
            passage.via = passage.via or snapshot.front.package
        passage.discovered = max(passage.discovered, discovered, key=_novelty)
        result = self._result(
            self._graph.screen_of(passage.source), passage.pose, passage.discovered
        )
        if result is Result.NO_CHANGE and target != passage.source:
            result = Result.CHANGED  # in nothing but numbers, as when a numbered list scrolls
        if passage.via and result in (Result.NO_CHANGE, Result.CHANGED):
            result = Result.OUTSIDE
        result = fault or result
        passage.sent = self._record(passage.sent, result)
        if self.last and self._is_passage(self.last):
            self.last = passage.sent
        self._connect(passage, NOWHERE if fault else target, fault or passage.via)
        if passage.step.key == BACK:
            self._judge_back(passage, result)
        if passage.step.item:
            self._settle_item(passage, passage.step.item, result)
        if snapshot.in_app:
            self._move_along(passage.trail[:-1] if passage.step.key == BACK else passage.trail)
        if fault:
            self._passage = None

    def _connect(self, passage: _Passage, target: str, via: str) -> None:
        source, key, verb = passage.source, passage.step.key, passage.sent.verb
        if passage.edge:
            self._graph.retract(passage.edge)
        passage.edge = Edge(source, key, target, count=1, via=via, detour=passage.detour)
        hop = passage.step.hop
        if hop and hop.target != target and (target or via in (Result.CRASH, Result.ANR)):
            self.surprises += 1
            self._graph.mark_missed(hop.source, hop.key, hop.target)
        self._graph.add(passage.edge)
        if verb.is_scroll and target not in (NOWHERE, source):
            way_back = key.replace(verb, verb.opposite, 1)
            if not list(self._graph.edges(target, way_back)):
                self._graph.add(Edge(target, way_back, source))

    def _judge_back(self, passage: _Passage, result: Result) -> None:
        screen = self._graph.screens[self._graph.screen_of(passage.source)]
        wanted = [self._graph.screen_of(view) for view in passage.trail[-2:-1]]
        reached = self._graph.screens.get(self.reading.identity.id)
        # A dialog that stayed open behind the page is on the way back too.
        is_on_the_way = (
            reached and reached != screen and (reached.is_popup or [reached.id] == wanted)
        )
        strays = bool(passage.via) or not is_on_the_way
        ignores = result is Result.NO_CHANGE
        self._graph.put_screen(replace(screen, back_strays=strays, ignores_back=ignores))
        if ignores:
            self._ledger.limits.close_trap(screen)

    def _settle_item(self, passage: _Passage, item: Item, result: Result) -> None:
        item = self._checklist.items[item.id]
        tries = item.tries + (item.action != passage.sent.id)
        status, reason = Status.DONE, item.reason if item.reason == TRIED_AGAIN else ""
        if _scrolls_on(item, result, passage.discovered):
            most = self._ledger.settings[LimitSettings].scrolls
            if tries < most:
                status = Status.PENDING
            else:
                reason = f"stopped after {most} scrolls (limits.scrolls)"
        item = self._checklist.update(
            item,
            status=status,
            reason=reason,
            hold=None,
            tries=tries,
            action=passage.sent.id,
            result=result,
            led_to=passage.via if result is Result.OUTSIDE else passage.sent.led_to,
            showed_more=passage.discovered.new_controls > 0,
        )
        if item.series and not item.state:
            self._ledger.limits.reconsider(item)
        self._ledger.limits.enforce(item.screen)

    def _move_along(self, trail: tuple[str, ...]) -> None:
        """Extend the trail to here, as Android's back stack would."""
        screens = [self._graph.screen_of(view) for view in trail]
        here = self.reading.view
        if here.screen in screens:
            trail = trail[: screens.index(here.screen)]
        elif trail and self._graph.screens[screens[-1]].is_popup:
            trail = trail[:-1]  # a menu or a dialog closes when it opens something
        self.position = replace(self.position, trail=(*trail[-_LONGEST_TRAIL:], here.id))


def _novelty(discovered: Discovered) -> tuple[bool, int]:
    return discovered.is_new_screen, discovered.new_items


def _scrolls_on(item: Item, result: Result, discovered: Discovered) -> bool:
    """Onward, a list is scrolled while it moves; backward, while it shows something new."""
    if not item.verb.is_scroll or result is not Result.CHANGED or item.rank is Rank.SECOND_PASS:
        return False
    return item.verb in (Verb.SCROLL_DOWN, Verb.SCROLL_RIGHT) or discovered.new_items > 0
