"""Records what one device was sent, what came of it, and where that leaves the device."""

from __future__ import annotations

import time
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import assert_never

from tapwalk.device.protocol import Problem
from tapwalk.drive.analysis import ScreenAnalysis
from tapwalk.drive.events import ScreenFound
from tapwalk.drive.extensions import Remark
from tapwalk.drive.findings import result_of
from tapwalk.drive.inputs import CheckedInput
from tapwalk.drive.variants import Trigger, trigger_of
from tapwalk.explore.loop.open_move import OpenMove, compare
from tapwalk.explore.map.graph import BACK, LAUNCH, NOWHERE
from tapwalk.explore.map.routes import Hop
from tapwalk.explore.replay.drafts import first_draft
from tapwalk.explore.state.run_state import RunState
from tapwalk.explore.work.discovery import Discovered
from tapwalk.explore.work.planned_action import ActionKind, PlannedAction, action_kind
from tapwalk.flows.format import Step
from tapwalk.flows.transcript import transcribe
from tapwalk.settings.tables import ExploreSettings
from tapwalk.store.records import ActionRecord, DeviceRecord, Finding, Flaw, Purpose, Result, Status
from tapwalk.ui.action import Verb
from tapwalk.ui.snapshot import Snapshot, WindowKind
from tapwalk.ui.text import digest, one_line

_LONGEST_TRAIL = 60


class Tracker:
    """Records the actions of one device, and attributes each new screen and problem to one of them.

    `Explorer` calls `begin` before it sends an action, and `observe` and `commit` after each look.
    `ActionKind` describes the rules.
    """

    def __init__(self, state: RunState, record: DeviceRecord, *, app_is_down: bool) -> None:
        self._state = state
        self._graph = state.graph
        self._new_move = partial(
            OpenMove, state.graph, state.checklist, state.limits, state.shared, state.actions
        )
        self.record = record
        self.analysis = state.analyse(Snapshot(None))
        self.last: ActionRecord | None = None  # the latest action, without its result
        self.surprises = 0  # hops of a route that ended somewhere else
        self.app_is_down = app_is_down  # if so, the next launch is a fresh one
        self.is_on_map = True  # while a probe has it False, looks add nothing to the map
        self.faults = self.picks = 0  # how often the app has failed, and a picker was answered
        self.last_of_probe = 0  # the number of the latest action that a script chose
        self.new_findings: list[str] = []  # those of the latest look that had not been seen before
        self.handler: str | None = None  # one whose popup is showing, which is kept off the map
        self.awaited: Step | None = None  # the next step of a set-up, which no handler may rob
        self._probing: ActionRecord | None = None  # an action of the kind PROBE, while it is blamed
        self._restart: Hop | None = None  # the hop that the next launch completes
        self._move: OpenMove | None = None
        self._side_action: ActionRecord | None = None  # a reset or a detour with no result yet

    @property
    def trail(self) -> tuple[str, ...]:
        return self.record.trail

    @property
    def screen(self) -> str:
        """The id of the current screen or, off the map, of the place that it is most like."""
        if self.handler or not self.analysis.snapshot.in_app:
            return NOWHERE
        return (
            self.analysis.identity.id
            if self.is_on_map
            else self._state.atlas.place_of(self.analysis)
        )

    def leave_map(self) -> None:
        self.close_move()
        self.is_on_map = False

    def return_to_map(self) -> None:
        """Put the current screen on the map, with no edge that leads to it."""
        if not self.is_on_map:
            self.is_on_map = True
            self.observe(self.analysis.snapshot, [])

    def begin(self, planned: PlannedAction, checked: CheckedInput, *, again: bool = False) -> None:
        """Commit the intent to send an action. Only then may the action be sent.

        `again` means that it replaces the last action, which is known not to have landed.
        """
        if not again:
            self._state.actions.count += 1
        number = self.last.id if again and self.last else self._state.actions.count
        self.last = sent = self._state.store.put(self._describe(number, planned, checked))
        is_restoring = planned.purpose is Purpose.RESTORE
        if planned.purpose is not Purpose.FLOW:
            self._state.data.note_input(
                self.record.id, planned.action, number, sent.screen, is_restoring=is_restoring
            )
        else:
            self._state.data.forget_look(self.record.id)
        front = self.analysis.snapshot.front
        self.picks += bool(front and front.kind is WindowKind.PICKER and planned.action.node)
        if sent.verb.inputs > 1:
            self._state.actions.add_second_input(sent)
        if planned.probe:
            self._state.probes.actions += sent.verb.inputs
            self.last_of_probe = sent.id if planned.purpose is Purpose.FILL else self.last_of_probe
        match action_kind(planned, app_is_down=self.app_is_down, is_on_map=self.is_on_map):
            case ActionKind.MOVE:
                self.close_move()
                self._move = self._new_move(planned, sent, self.analysis, self.trail)
            case ActionKind.ENTRY:
                self.close_move()
                if sent.verb is Verb.LAUNCH:
                    planned = replace(planned, key=LAUNCH, hop=self._restart)
                self._move = self._new_move(planned, sent)
            case ActionKind.RESET:
                self.close_move()
                self._side_action, self.app_is_down, self._restart = sent, True, planned.hop
            case ActionKind.PROBE:
                self.close_move()
                self._side_action = self._probing = sent
                if sent.verb in (Verb.LAUNCH, Verb.OPEN):
                    self.record = replace(self.record, trail=())
            case ActionKind.DETOUR:
                self._side_action = sent
                if self._move and sent.verb is not Verb.WAKE:
                    self._move.detour += 1
            case unknown:
                assert_never(unknown)
        self.commit()

    def close_move(self) -> None:
        """Make the open move's result final. If an outage hid that result, cancel the move."""
        move, self._move, self._probing = self._move, None, None
        if move:
            self.surprises += move.is_surprise
            is_unexplained = move.sent.result in (Result.IN_FLIGHT, Result.OUTSIDE)
            if move.had_outage and is_unexplained and not move.has_arrived:
                move.cancel()

    def close_flow_input(self) -> None:
        """Give a result to an input in the middle of a flow, whose screens are not on the map."""
        if self._side_action:
            self._state.store.put(replace(self._side_action, result=Result.CHANGED))
            self._side_action = None

    def note_missed(self, hop: Hop) -> None:
        """Note that a hop could not even be begun, so that no route relies on it again."""
        self.surprises += 1
        self._graph.mark_missed(hop.source, hop.key, hop.target)

    def withhold_item(self) -> None:
        """Keep the open move from settling its item, because the move has failed."""
        if self._move:
            self._move.planned = replace(self._move.planned, item=None)

    def not_delivered(self) -> None:
        """Record that the last action certainly did not reach the app."""
        assert self.last is not None
        self._state.store.put(replace(self.last, result=Result.NOT_DELIVERED))
        if self._side_action is None:
            self._move = None
        self._side_action = None

    def note_outage(self, *, may_not_have_landed: bool = False) -> None:
        """Note that the device failed, so the next screen may not be the open move's result."""
        if self._move:
            self._move.had_outage = True
            self._move.may_not_have_landed |= may_not_have_landed

    def give_back(self) -> None:
        """Make the item of an unfinished move pending, so that another device can try it."""
        move = self._move
        if move and move.planned.item and not move.has_arrived:
            self._state.checklist.update(move.planned.item, status=Status.PENDING)

    def observe(self, snapshot: Snapshot, problems: list[Problem]) -> None:
        """Stage all that a settled snapshot and its problems say about the actions before it."""
        before, self.analysis = self.analysis, self._state.analyse(snapshot, self.record.id)
        self._state.data.note_look(self.record.id, self.analysis)
        handler = self._state.handlers.due_on(snapshot, self.awaited)
        self.handler = handler.name if handler else None
        is_mapping = bool(self.screen) and self.is_on_map
        discovered = self._discover(before) if is_mapping else Discovered()
        cause, fault = self._cause(), result_of(problems)
        if self._side_action:
            result = fault or compare(before, self.analysis, discovered)
            self._state.actions.record(self._side_action, result, self.analysis, self.screen)
        if self._probing and snapshot.in_app and self._side_action not in (None, self._probing):
            # It ends where its detour does, such as a permission dialog or a picker.
            self._state.actions.record(self._probing, Result.OUTSIDE, self.analysis, self.screen)
        self._side_action = None
        trail = self.trail
        if self._move and handler and not fault:
            self._move.has_shown_popup = True  # it ends where the handler leaves it
        elif (move := self._move) and (fault or self._is_result_of(move)):
            move.conclude(self.analysis, discovered, fault)
            if tried := self._state.checklist.find(move.sent.screen, move.sent.key):
                self._state.denied.note_tried(replace(tried, led_to=move.sent.led_to))
            trail = move.trail[:-1] if move.planned.key == BACK else move.trail
        if is_mapping:
            self._state.shared.review(self.analysis.view)
        self._add_findings(problems, cause, before)
        if fault:
            self.close_move()
            self.faults += not (
                snapshot.in_app and snapshot.address
            )  # a page outlives an exception
            self.app_is_down = not snapshot.in_app
        if snapshot.in_app:
            self.app_is_down, self._restart = False, None
        if self.screen in self._graph.screens:
            self._state.latest_screen = self.screen
            self._extend_trail(trail)
            self._state.limits.enforce(self.screen)

    def note_remarks(self, remarks: Iterable[tuple[str, Remark]]) -> None:
        """Stage remarks on the current screen, each with the name of what made it."""
        screen = self.screen if self.screen in self._graph.screens else self._state.latest_screen
        for check, remark in remarks:
            message, bounds = one_line(remark.message, 300), remark.node and remark.node.bounds
            flaw = Flaw(digest(screen, check, message), screen, check, message, tuple(bounds or ()))
            self._state.store.put(flaw)

    def commit(self) -> None:
        self._state.store.put(self.record)
        self._state.commit()

    def _cause(self) -> ActionRecord | None:
        """Return the action that is blamed for the problems of this look.

        At the first look after a kill, that is the action that was in flight. Otherwise it is the
        open move or, if there is none, the last action.
        """
        cut_off = self._state.actions.cut_off.pop(self.record.id, None)
        return cut_off or (self._move.sent if self._move else self._probing or self.last)

    def _trigger(self, cause: ActionRecord | None) -> Trigger:
        if cause is None:
            return Trigger()
        item = self._state.checklist.find(cause.screen, cause.key)
        screen = (
            self._graph.screens[cause.screen].name if cause.screen in self._graph.screens else ""
        )
        stable_id, is_row = (item.stable_id, bool(item.series)) if item else ("", False)
        return trigger_of(cause.verb, cause.label, stable_id, screen, is_row=is_row)

    def _add_findings(
        self, problems: list[Problem], cause: ActionRecord | None, before: ScreenAnalysis
    ) -> None:
        number = cause.id if cause else self._state.actions.count
        self.new_findings = []
        for problem in problems:
            # A crash leaves no screen of its own, so it is named for the one that set it off.
            shown = next((a for a in (self.analysis, before) if a.snapshot.in_app), None)
            finding = self._state.findings.add(
                problem,
                number,
                self._trigger(cause),
                shown.identity.name if shown else "",
                self._with_flow,
            )
            self.new_findings += [finding.id] if len(finding.actions) == 1 else []

    def _with_flow(self, finding: Finding) -> Finding:
        if finding.flow:
            return finding
        self._state.store.commit()  # the flow is built from the saved actions
        return first_draft(replace(finding, is_shrunk=False), self._state)

    def _is_result_of(self, move: OpenMove) -> bool:
        """Return True if the current screen is the result of the open move.

        If a device outage hid the result, cancel the move so that its item is tried again.
        """
        front = self.analysis.snapshot.front
        if front is None or front.kind is WindowKind.LOCK:
            self.note_outage(may_not_have_landed=front is not None)  # a lock screen eats touches
            return False
        if not move.had_outage:
            return True
        if move.has_arrived:
            return False
        item = move.planned.item
        is_in_doubt = move.may_not_have_landed and not (item and item.commits)
        if front.kind is WindowKind.HOME or (is_in_doubt and move.changed_nothing(self.analysis)):
            self.close_move()
            return False
        return True

    def _describe(self, number: int, planned: PlannedAction, checked: CheckedInput) -> ActionRecord:
        snapshot, action, screen = self.analysis.snapshot, planned.action, self.screen
        is_mapped = bool(screen) and self.is_on_map
        sent = ActionRecord(
            id=number,
            device=self.record.id,
            at=time.time(),
            purpose=planned.purpose,
            verb=action.verb,
            label=planned.label,
            screen=screen,
            view=self.analysis.view.id if is_mapped else NOWHERE,
            key=planned.key,
            item=planned.item.id if planned.item else "",
            note=planned.note,
            probe=planned.probe,
            needs=planned.needs,
        )
        if planned.purpose is Purpose.FLOW:
            return sent  # what it types, and even where it taps, can be a secret
        x, y = checked.path[0] if checked.path else (None, None)
        return replace(
            sent,
            dump=self._state.actions.keep_dump(snapshot, screen) if is_mapped else "",
            node=action.node.index if action.node else None,
            x=x,
            y=y,
            text="" if action.node and action.node.password else action.text,
            is_fallback=checked.is_fallback,
            step=transcribe(action, snapshot, is_fresh=self.app_is_down),
        )

    def _discover(self, before: ScreenAnalysis) -> Discovered:
        """Add the current view, screen and items to the map and the checklist, if they are new."""
        move = self._move
        view, snapshot = self.analysis.view, self.analysis.snapshot
        if view.id not in self._graph.views:
            self.note_remarks(list(self._state.extensions.remarks(self.analysis.guard.sight)))
            dump = self._state.actions.keep_dump(snapshot, view.screen, is_of_new_view=True)
            self._graph.add_view(replace(view, dump=dump))
            self._state.note_matched_values(self.analysis)
        has_loaded = move is not None and (
            move.sent.verb.starts_app or bool(move.planned.item and move.planned.item.link)
        )
        is_new_address = before.snapshot.address not in ("", snapshot.address)
        is_start = not self.trail and self._state.settings[ExploreSettings].from_here
        if (
            snapshot.address
            and not snapshot.is_popup
            and (has_loaded or is_new_address or is_start)
        ):
            self._graph.note_arrival(snapshot.address, view.id)
        source = self._graph.screen_of(move.source if move else next(reversed(self.trail), NOWHERE))
        if move and move.is_shortcut:  # which says nothing of how deep a screen lies
            source = (
                view.screen if view.screen in self._graph.screens else self._state.latest_screen
            )
        discovered = self._state.discovery.record(
            self.analysis,
            came_from=self._graph.screens.get(source),
            action=self._state.actions.count,
            by_scrolling=move is not None and move.sent.verb.is_scroll,
        )
        if discovered.is_new_screen:
            self._state.extensions.note(ScreenFound(self._graph.screens[self.analysis.identity.id]))
        return discovered

    def _extend_trail(self, trail: tuple[str, ...]) -> None:
        """Extend the trail to the current view, as Android's back stack would."""
        screens = [self._graph.screen_of(view) for view in trail]
        here = self.analysis.view if self.is_on_map else self._graph.views_of[self.screen][0]
        if not self.is_on_map:
            screens = list(map(self._state.atlas.place, screens))
        if here.screen in screens:
            trail = trail[: screens.index(here.screen)]
        elif trail and self._graph.screens[screens[-1]].is_popup:
            trail = trail[:-1]  # a menu or a dialog closes when it opens something
        self.record = replace(self.record, trail=(*trail[-_LONGEST_TRAIL:], here.id))
