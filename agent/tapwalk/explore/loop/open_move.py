"""One move from one view, and what its result means for the map and the checklist."""

from __future__ import annotations

import operator
from dataclasses import dataclass, replace

from tapwalk.drive.analysis import ScreenAnalysis
from tapwalk.explore.map.graph import BACK, NOWHERE, Graph
from tapwalk.explore.state.action_log import ActionLog
from tapwalk.explore.work.checklist import Checklist
from tapwalk.explore.work.discovery import Discovered
from tapwalk.explore.work.limits import Limits
from tapwalk.explore.work.parts import effect_of
from tapwalk.explore.work.planned_action import PlannedAction
from tapwalk.explore.work.shared_controls import SharedControls
from tapwalk.store.reasons import TRIED_AGAIN
from tapwalk.store.records import ActionRecord, Edge, Item, Purpose, Rank, Result, Status
from tapwalk.ui import vocabulary
from tapwalk.ui.action import Verb
from tapwalk.ui.layout import is_pager
from tapwalk.ui.text import without_numbers, without_times

_MOST_PAGES = 12
_MOST_BLIND_PAGES = 6  # of a pager that shows nothing but pictures


def compare(before: ScreenAnalysis | None, after: ScreenAnalysis, discovered: Discovered) -> Result:
    """Classify what an action did, from the screens before and after it."""
    if not after.snapshot.in_app:
        return Result.OUTSIDE
    if discovered.is_new_screen:
        return Result.NEW_SCREEN
    if before is None or before.identity.id != after.identity.id:
        return Result.KNOWN_SCREEN
    return Result.NO_CHANGE if after.matches(before) else Result.CHANGED


def _said_on(analysis: ScreenAnalysis) -> list[str]:
    return [without_times(node.text) for node in analysis.snapshot.nodes]


@dataclass
class OpenMove:
    """The latest move of one device, whose result can still be corrected.

    `Tracker` calls `conclude` after every look until it closes the move. The result can change
    because a dialog had to be answered on the way, or because the app was slow to react.
    """

    graph: Graph
    checklist: Checklist
    limits: Limits
    shared: SharedControls
    actions: ActionLog
    planned: PlannedAction
    sent: ActionRecord
    before: ScreenAnalysis | None = None  # None for a fresh launch and for a deep link
    trail: tuple[str, ...] = ()
    detour: int = 0  # how many detours have been sent since
    is_surprise: bool = False  # it was a hop of a route, and ended somewhere else
    had_outage: bool = False  # the device has failed since it was sent
    may_not_have_landed: bool = False
    has_shown_popup: bool = False  # one that a handler closes

    def __post_init__(self) -> None:
        self.source = self.before.view.id if self.before else NOWHERE
        self._via = ""  # the first other package that came to the front
        self._edge: Edge | None = None
        self._discovered = Discovered()
        is_travel = self.sent.verb is Verb.OPEN and self.planned.purpose is not Purpose.TRY
        # It loads a page that is on the map already, and is no way that the app itself offers.
        self.is_shortcut = is_travel and not self.graph.edges(NOWHERE, self.planned.key)

    @property
    def has_arrived(self) -> bool:
        return self._edge is not None and self._edge.target != NOWHERE

    def changed_nothing(self, now: ScreenAnalysis) -> bool:
        return not self._via and compare(self.before, now, Discovered()) is Result.NO_CHANGE

    def conclude(self, now: ScreenAnalysis, discovered: Discovered, fault: Result | None) -> None:
        """Record the current screen as the move's result, in place of any earlier result."""
        snapshot = now.snapshot
        target = now.view.id if snapshot.in_app and not fault else NOWHERE
        if self._edge and self._edge.target == target and not fault:
            return
        if snapshot.front and not snapshot.in_app:
            self._via = self._via or snapshot.front.package
        self._discovered = max(self._discovered, discovered)
        result = compare(self.before, now, self._discovered)
        if self._via and result in (Result.NO_CHANGE, Result.CHANGED):
            result = Result.OUTSIDE
        elif self.has_shown_popup and result is Result.NO_CHANGE:
            result = Result.CHANGED
        result = fault or result
        self.sent = self.actions.record(self.sent, result, now)
        self._connect(target, fault, now)
        if self.planned.key == BACK:
            self._judge_back(now, result)
        if self.planned.item:
            self._settle(self.planned.item, result, now)

    def cancel(self) -> None:
        """Forget the move and make its item pending again, because an outage hid its result."""
        self._retract()
        self.actions.interrupt(self.sent)

    def _retract(self) -> None:
        if self._edge and not self.is_shortcut:
            self.graph.retract(self._edge)

    def _connect(self, target: str, fault: Result | None, now: ScreenAnalysis) -> None:
        key, verb, hop = self.planned.key, self.sent.verb, self.planned.hop
        self._retract()
        if self.is_shortcut:
            self._edge = Edge(self.source, key, target)
            self.is_surprise = hop is not None and hop.target != target
            return
        if hop and hop.target != target and (target or fault):
            self.is_surprise = True
            # Pages that differ only in their numbers are one view, and take several turns to pass.
            if not (target == self.source and self.before and self.before.prose != now.prose):
                self.graph.mark_missed(hop.source, hop.key, hop.target)
        self._edge = Edge(self.source, key, target, 1, fault or self._via, self.detour)
        self.graph.add(self._edge)
        if verb.is_scroll and key.startswith(verb) and target not in (NOWHERE, self.source):
            way_back = key.replace(verb, verb.opposite, 1)
            if not self.graph.edges(target, way_back):
                self.graph.add(Edge(target, way_back, self.source))

    def _judge_back(self, now: ScreenAnalysis, result: Result) -> None:
        """Record whether BACK followed the trail, led somewhere else or was ignored."""
        screen = self.graph.screens[self.graph.screen_of(self.source)]
        wanted = [self.graph.screen_of(view) for view in self.trail[-2:-1]]
        reached = self.graph.screens.get(now.identity.id, screen)
        # A dialog that stayed open behind the page is on the way back too.
        is_on_the_way = reached != screen and (reached.is_popup or [reached.id] == wanted)
        strays = bool(self._via) or not is_on_the_way
        is_still_inside = not self._via and strays and reached.family == screen.family
        ignores = result is Result.NO_CHANGE or (is_still_inside and reached.depth >= screen.depth)
        ignores &= not self.graph.arrivals  # any page of a site can be left by an address
        self.graph.tested_families.add(screen.family)
        self.graph.put_screen(replace(screen, back_strays=strays, ignores_back=ignores))
        if ignores:
            self.limits.close_trap(screen)

    def _settle(self, item: Item, result: Result, now: ScreenAnalysis) -> None:
        """Give the item its result. It stays pending if it should be tried again."""
        item = self.checklist.current(item)
        tries = item.tries + (item.action != self.sent.id)
        status, reason = Status.DONE, item.reason if item.reason == TRIED_AGAIN else ""
        most = self._most_tries(item, result, now)
        if tries < most:
            status = Status.PENDING
        elif item.verb.is_scroll and most == self.limits.settings.scrolls > 1:
            reason = f"stopped after {most} scrolls (limits.scrolls)"
        item = self.checklist.update(
            item,
            status=status,
            reason=reason,
            hold=None,
            tries=tries,
            action=self.sent.id,
            result=result,
            led_to=self._via if result is Result.OUTSIDE else self.sent.led_to,
            showed_more=self._discovered.new_controls > 0,
            changes_text=self.before is not None and _said_on(self.before) != _said_on(now),
            effect=effect_of(self.before, now) if self.before and item.part else "",
        )
        if item.series and not item.state:
            self.limits.reconsider(item)
        self.shared.note_tried(item)
        self.limits.enforce(item.screen)

    def _most_tries(self, item: Item, result: Result, now: ScreenAnalysis) -> int:
        """Return how often to try an item. A control that turns pages is tried while they turn."""
        before = self.before
        if (
            before is None
            or result not in (Result.CHANGED, Result.NO_CHANGE)
            or item.rank is Rank.SECOND_PASS
        ):
            return 1
        has_turned = before.prose != now.prose
        if item.verb in (Verb.SCROLL_DOWN, Verb.SCROLL_RIGHT):
            if result is Result.CHANGED or has_turned:
                return self.limits.settings.scrolls
            scroller = before.candidates[item.key].element.node
            is_wordless = not any(node.wording for node in scroller.walk())
            return _MOST_BLIND_PAGES if is_pager(scroller) and is_wordless else 1
        if item.verb.is_scroll:  # backward, only while it shows something new
            return self.limits.settings.scrolls if self._discovered.new_items else 1
        if item.verb is not Verb.TAP or item.series or item.key not in now.view.keys:
            return 1
        undoing = (e for e in self.graph.edges(now.view.id, item.key) if e.target != now.view.id)
        if any(edge.target == before.view.id for edge in undoing):
            return 1  # it only folds and unfolds
        headings = ([without_numbers(text) for text in each.prose[:1]] for each in (before, now))
        is_onward = has_turned and vocabulary.ONWARD.find(item.label)
        return _MOST_PAGES if is_onward or operator.ne(*headings) else 1
