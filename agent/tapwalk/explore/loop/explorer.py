"""Explores one app on one device: a handler for each state of the machine."""

from __future__ import annotations

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from tapwalk.device.clock import CLOCK
from tapwalk.device.errors import DeviceError, NotDelivered, ReplyLost
from tapwalk.device.protocol import Problem
from tapwalk.drive import inputs
from tapwalk.drive.analysis import ScreenAnalysis
from tapwalk.drive.findings import fault_among
from tapwalk.drive.managed_device import ManagedDevice
from tapwalk.drive.outage import Outage
from tapwalk.drive.progress import TICK_SECONDS
from tapwalk.drive.settle import Settler
from tapwalk.errors import TapwalkError
from tapwalk.explore.loop.flow_runner import FlowRunner, HandlerRunner
from tapwalk.explore.loop.login_runner import LoginRunner
from tapwalk.explore.loop.machine import Loop, State, Trigger
from tapwalk.explore.loop.planner import Planner
from tapwalk.explore.loop.prober import Prober
from tapwalk.explore.loop.recovery import Recovery
from tapwalk.explore.loop.setup_runner import SetupRunner
from tapwalk.explore.loop.stage_runner import StageRunner
from tapwalk.explore.loop.tracker import Tracker
from tapwalk.explore.state.run_state import RunState
from tapwalk.explore.strategy import Choice, Finish, LookAgain
from tapwalk.explore.work.planned_action import PUT_KEYBOARD_AWAY, PlannedAction
from tapwalk.hooks.loader import Offered
from tapwalk.settings.tables import ExploreSettings, PermissionSettings, RecoverySettings
from tapwalk.store.reasons import CHECKLIST_DONE
from tapwalk.store.records import DeviceRecord, Hold, Outcome, Purpose
from tapwalk.ui.action import Action, Verb
from tapwalk.ui.identity import identify
from tapwalk.ui.layout import is_bare_place
from tapwalk.ui.snapshot import Snapshot

log = logging.getLogger(__name__)

_IDLE_SECONDS = 0.1
_SCREENSHOT_TRIES = 3


@dataclass
class PendingInput:
    """The action that one state has chosen, and that the next states send and track."""

    planned: PlannedAction
    checked: inputs.CheckedInput
    is_begun: bool = False  # its intent is committed, so a fallback reuses its number


class Explorer:
    """Explores the app on one device. Each state of the machine has one handler here.

    `run_exploration` calls `run` on a thread that holds the run's lock. Every call to the device
    or the clock releases that lock until it returns.
    """

    def __init__(
        self, device: ManagedDevice, state: RunState, record: DeviceRecord, strategy: Offered
    ) -> None:
        self._slot = state.group.join()
        self._bookmark = device.bookmark
        under_lock = device  # for the strategy, which runs while this thread holds the lock
        self._device = device = state.group.releasing_lock(device)
        self._clock = clock = state.group.releasing_lock(CLOCK)
        self._state = state
        self._settings = state.settings[ExploreSettings]
        self._settler = Settler(device, state.settings, clock, self._expect_last_snapshot)
        self._tracker = Tracker(state, record, app_is_down=not device.info.app_is_running)
        self._planner = Planner(under_lock, state, self._tracker, strategy, self._slot)
        self._login_runner = LoginRunner(device, state, self._tracker)
        self._handler_runner = HandlerRunner(device, state, self._tracker)
        self._setup_runner = SetupRunner(device, state, self._tracker)
        self._stage_runner = StageRunner(device, state, self._tracker)
        self._runners = (
            self._login_runner,
            self._handler_runner,
            self._setup_runner,
            self._stage_runner,
        )
        self._prober = Prober(device, state, self._tracker, self._slot)
        if device.info.shows_hints_as_text:
            state.data.without_hints.add(record.id)
        self._outage = Outage(state.settings[RecoverySettings], clock)
        self._recovery = self._new_recovery()
        # STOP or CLEAR, if one must be sent first. A device's first look follows a fresh launch.
        self._due_reset: Verb | None = None
        is_starting = not record.trail or state.setups.due_for(record.id)
        if self._settings.clear_data and not record.trail:
            self._due_reset = Verb.CLEAR
        elif is_starting and device.info.app_is_running and not self._settings.from_here:
            self._due_reset = Verb.STOP
        self._is_first_look = self._slot.is_first and not record.trail
        # One state hands these to the next.
        self._is_fresh = False  # nothing was sent since the latest snapshot, so scrape can reuse it
        self._choice: Choice | PlannedAction = LookAgain()  # where the back state is to travel
        self._pending: PendingInput | None = None
        self._runner: FlowRunner = self._login_runner  # what the flow state is to advance
        self._error: DeviceError | None = None  # what the recover state is to wait out
        self._has_looked_twice = False
        self._is_tidying = False
        self._ending = (Outcome.INTERRUPTED, "")

    def run(self) -> tuple[Outcome, str]:
        """Explore until there is a reason to stop, and return it."""
        handlers: dict[State, Callable[[], Trigger]] = {
            State.SCRAPE: self._scrape,
            State.SELECT: self._select,
            State.BACK: self._back,
            State.NODE_CLICK: self._node_click,
            State.GESTURE_FALLBACK: self._gesture_fallback,
            State.GESTURE: self._gesture,
            State.FLOW: self._flow,
            State.PROBE: self._probe,
            State.TRACK: self._track,
            State.RECOVER: self._recover,
            State.PAUSE: self._pause,
        }
        self._device.judge.start_afresh()
        loop = Loop()
        try:
            while loop.state is not State.DONE:
                try:
                    trigger = handlers[loop.state]()
                except DeviceError as error:
                    log.info("%s failed: %s", loop.state, error)
                    self._error, trigger = error, Trigger.TROUBLE
                loop.fire(trigger)
        except TapwalkError:
            if len(self._state.group.slots) > 1:
                self._tracker.give_back()
            raise
        finally:
            self._login_runner.abandon()
            self._slot.stand_down()
        self._tracker.commit()
        return self._ending

    def prepare_to_tidy(self) -> bool:
        """Have the next `run` only put back what replays changed. Return whether that is needed."""
        self._is_tidying, self._is_fresh, self._due_reset = True, False, Verb.STOP
        return self._prober.put_back_data(choices_too=True)

    def prepare_to_go_on(self) -> None:
        """Have the next `run` explore again, from a fresh launch, after findings were replayed."""
        self._is_tidying, self._is_fresh, self._due_reset = False, False, Verb.STOP
        self._planner.start_over()
        self._setup_runner.start_over()
        self._prober.abandon()

    def plan_probes(self) -> None:
        self._prober.plan()

    def _scrape(self) -> Trigger:
        """Get a settled snapshot of the app, unless a pause or a recovery must come first."""
        self._pending = None
        if self._device.pause_needed():
            return Trigger.WAIT
        if self._login_runner.take_need_to_restart():
            self._due_reset = self._due_reset or Verb.STOP
        if self._due_reset:
            return Trigger.TROUBLE
        if not self._is_fresh:
            self._observe(self._settler.look())
        self._is_fresh = False
        is_in_app = self._analysis.snapshot.in_app
        if (is_in_app and self._tracker.handler) or not (is_in_app or self._prober.stays_outside):
            return Trigger.TROUBLE
        self._recovery = self._new_recovery()
        self._handler_runner.note_progress()
        if self._is_first_look:
            self._is_first_look = False
            self._state.logins.warn_of_absent(self._analysis.snapshot, self._analysis.identity)
        return Trigger.SETTLED

    def _select(self) -> Trigger:
        if self._is_tidying and not self._prober.is_at_work:
            return self._finish(Outcome.COMPLETE, "")
        if not self._is_tidying and (planned := self._setup_runner.next_action()):
            return self._set_up(planned)
        if not self._prober.is_at_work:
            has_work = self._has_mapping_work()
            if not self._prober.choose(is_mapping_done=not has_work) and not has_work:
                if self._planner.has_destroying_begun():
                    return Trigger.LOOK_AGAIN
                return self._wait_or_finish()
        if reason := self._reason_to_stop():
            return self._finish(*reason)
        if self._prober.is_at_work:
            self._slot.is_at_work = True
            return Trigger.PROBE
        self._slot.is_at_work = True
        self._choice = choice = self._planner.select()
        if isinstance(choice, Finish):
            self._planner.give_up(choice.reason)
            self._state.group.ending = choice.reason
            return self._finish(Outcome.COMPLETE, choice.reason)
        if isinstance(choice, LookAgain):
            return Trigger.LOOK_AGAIN
        if isinstance(choice, PlannedAction) and choice.purpose is not Purpose.ROUTE:
            return self._take(choice)
        return Trigger.TRAVEL

    def _set_up(self, planned: PlannedAction) -> Trigger:
        """Go on with a set-up, after any login that is due."""
        if reason := self._reason_to_stop():
            return self._finish(*reason)
        self._slot.is_at_work = True
        login = self._setup_runner.gives_way_to_login(self._analysis) and self._planner.due_flow()
        return self._take(login or planned)

    def _has_mapping_work(self) -> bool:
        if not self._tracker.is_on_map:
            if not self._planner.may_have_work():
                return False
            if self._device.conditions_change_screens:
                self._prober.put_back(settings_too=False)
                return False
            self._tracker.return_to_map()
        self._planner.review(self._device.latest_toasts)
        return self._planner.has_work()

    def _wait_or_finish(self) -> Trigger:
        """With no work in reach, finish if no other device is working, and else wait for it."""
        if not self._has_looked_twice:  # the last action may have a late effect
            self._has_looked_twice = True
            return Trigger.LOOK_AGAIN
        self._slot.stand_down()
        self._outage.end()
        if self._slot.is_last_at_work():
            self._state.group.ending = self._state.group.ending or CHECKLIST_DONE
        if reason := self._reason_to_stop():
            return self._finish(*reason)
        self._clock.sleep(_IDLE_SECONDS)
        return Trigger.LOOK_AGAIN

    def _back(self) -> Trigger:
        """Make one hop toward the chosen work."""
        choice = self._choice
        planned = choice if isinstance(choice, PlannedAction) else self._planner.hop_toward(choice)
        if planned is None:
            self._is_fresh = True
            return Trigger.LOOK_AGAIN
        # A login that is due is played, unless the route leads forward past it.
        if planned.action.verb in (Verb.BACK, Verb.STOP) and (login := self._planner.due_flow()):
            self._planner.abandon(planned)
            return self._take(login)
        if planned.action.verb is Verb.BACK and self._analysis.snapshot.has_keyboard:
            return self._put_keyboard_away(planned)
        return self._take(planned)

    def _node_click(self) -> Trigger:
        node = self._input.checked.action.node
        assert node is not None
        if self._device.locate(node) != node.bounds:
            return Trigger.MISSED
        return self._send(inputs.click)

    def _gesture_fallback(self) -> Trigger:
        """The node click is known not to have landed. Touch the same place if nothing has moved."""
        pending = self._input
        if pending.is_begun:
            self._tracker.not_delivered()
        now = self._device.with_pictured(self._device.snapshot())
        if not self._state.analyse(now, self._tracker.record.id).matches(self._analysis):
            self._state.update_run(stale=self._state.run.stale + 1)
            return self._fail(pending.planned, "it moved or went before it could be tapped")
        pending.checked = replace(pending.checked, is_fallback=True)
        return self._send(inputs.perform)

    def _gesture(self) -> Trigger:
        try:
            return self._send(inputs.perform)
        except inputs.NotTaken as refusal:
            return self._fail(self._input.planned, str(refusal))
        except inputs.TooSlow as lateness:
            self._prober.note_refusal(f"not tested: {lateness}")
            return Trigger.SENT

    def _flow(self) -> Trigger:
        """Play one step of the user's flow."""
        self._has_looked_twice = False
        self._state.report_progress(f"playing {self._input.planned.label}")
        return Trigger.SENT if self._runner.advance() else Trigger.PLAY

    def _probe(self) -> Trigger:
        """Take the next action of the current probe."""
        self._planner.start_over()
        match planned := self._prober.next_action():
            case PlannedAction():
                return self._take(planned)
            case has_acted:
                self._is_fresh = not has_acted
                return Trigger.LOOK_AGAIN

    def _track(self) -> Trigger:
        is_launch = self._input.planned.action.verb.starts_app
        self._observe(self._settler.after_action(self._analysis.snapshot, is_launch=is_launch))
        self._outage.end()  # only a whole step shows that the device works again
        self._is_fresh = True
        return Trigger.LOOK_AGAIN

    def _recover(self) -> Trigger:
        """Wait out a device's failure, close a popup, or take one step back toward the app."""
        if reason := self._reason_to_stop():
            return self._finish(*reason)
        error, self._error = self._error, None
        if error is not None:
            self._wait_out(error)
            return Trigger.LOOK_AGAIN
        if self._due_reset:
            return self._take(PlannedAction(Action(self._due_reset), Purpose.RECOVER))
        if handler := self._tracker.handler:
            return self._take(PlannedAction(Action(Verb.FLOW), Purpose.FLOW, handler))
        if due := self._analysis.due:  # a login page can belong to another app
            return self._take(PlannedAction(Action(Verb.FLOW), Purpose.FLOW, due.name))
        planned = self._recovery.next_step(self._analysis.snapshot)
        if planned.action.verb in (Verb.LAUNCH, Verb.STOP):
            # A condition may be what keeps the app from starting.
            planned = self._prober.next_undoing() or planned
        return self._take(planned)

    def _pause(self) -> Trigger:
        self._is_fresh = False
        if reason := self._reason_to_stop():
            return self._finish(*reason)
        if (pause := self._device.pause_needed()) is None:
            return Trigger.LOOK_AGAIN
        self._state.report_progress(f"paused: {pause.reason}")
        self._clock.sleep(min(pause.seconds, TICK_SECONDS))
        return Trigger.WAIT

    def _wait_out(self, error: DeviceError) -> None:
        self._is_fresh = False
        self._slot.stand_down()
        self._login_runner.abandon()
        self._tracker.note_outage()
        self._tracker.give_back()
        self._planner.start_over()
        self._prober.abandon()
        if not self._outage.is_on:
            self._state.update_run(outages=self._state.run.outages + 1)
        self._tracker.commit()
        self._state.report_progress("waiting for the device")
        if freeze := self._outage.wait_out(error, self._device):
            self._record(Snapshot(None), freeze)
            self._due_reset = self._due_reset or Verb.STOP

    @property
    def _analysis(self) -> ScreenAnalysis:
        return self._tracker.analysis

    @property
    def _input(self) -> PendingInput:
        assert self._pending is not None, "only `_take` leads to the states that send"
        return self._pending

    def _expect_last_snapshot(self, shown: Snapshot) -> None:
        """Have the reads of `_observe` made while the screen is dumped."""
        if not self._device.overlaps_reads:
            return
        keeps_picture = shown.in_app and self._settings.screenshots and self._tracker.is_on_map
        is_new = keeps_picture and identify(shown).id not in self._state.graph.screens
        self._device.expect_last_snapshot(with_picture=is_new)

    def _observe(self, snapshot: Snapshot) -> None:
        snapshot = self._device.with_pictured(snapshot)
        self._state.note_writes(self._device.writes())
        problems = self._device.problems()
        self._outage.note_answer()
        earlier = [problem for runner in self._runners for problem in runner.take_problems()]
        self._record(snapshot, earlier + self._prober.take_problems() + problems)

    def _record(self, snapshot: Snapshot, problems: list[Problem]) -> None:
        if fault := fault_among(problems):
            self._recovery.fault = fault.error
        self._tracker.record = replace(self._tracker.record, bookmark=self._bookmark())
        self._tracker.observe(snapshot, problems)
        self._tracker.note_remarks(self._device.judge.take_remarks())
        for runner in self._runners:
            runner.observe()
        self._tracker.commit()
        place = self._analysis.identity.name if snapshot.in_app else "outside the app"
        self._state.report_progress(place)
        if snapshot.in_app and self._settings.screenshots:
            for finding in self._tracker.new_findings:
                self._keep_screenshot(self._state.folder.picture_of(finding))
            if self._tracker.is_on_map and self._tracker.screen:
                self._keep_screenshot(self._state.folder.screenshot(self._analysis.identity.id))

    def _keep_screenshot(self, path: Path) -> None:
        """Save a picture of the screen, unless there is one."""
        tries = self._state.screenshot_tries
        if tries[path.stem] >= _SCREENSHOT_TRIES:
            return
        tries[path.stem] += 1
        try:
            if not path.exists() and (picture := self._device.screenshot()):
                self._state.folder.write(path, picture)
        except DeviceError as error:
            log.info("No screenshot: %s", error)

    def _take(self, planned: PlannedAction) -> Trigger:
        """Have the guard check an action, and hand it to the state that sends it."""
        try:
            is_flow = planned.action.verb is Verb.FLOW  # the user wrote it, so it is not guarded
            guard = None if is_flow else self._analysis.guard
            checked = inputs.check(planned.action, self._analysis.snapshot, guard)
        except inputs.UnderKeyboard:
            return self._put_keyboard_away(planned)
        except inputs.Refusal as refusal:
            if planned.item:
                self._state.checklist.skip([planned.item], str(refusal), Hold.SIGHT)
            return self._fail(planned, str(refusal))
        self._pending = PendingInput(planned, checked)
        if is_flow:
            return self._begin_flow(planned)
        is_in_tree = planned.action.node and not is_bare_place(planned.action.node)
        return Trigger.CLICK if planned.action.verb is Verb.TAP and is_in_tree else Trigger.SEND

    def _begin_flow(self, planned: PlannedAction) -> Trigger:
        if planned.key in self._state.setups.stages:
            if objection := self._state.setups.objection_to(planned.key):
                return self._fail(planned, objection)
            self._runner = self._stage_runner
        elif planned.label in self._state.setups.flows:
            self._runner = self._setup_runner
        elif planned.label in self._state.handlers.records:
            self._runner = self._handler_runner
        elif self._may_log_in(planned):
            self._runner = self._login_runner
        else:
            self._clock.sleep(_IDLE_SECONDS)
            self._planner.wait()
            return Trigger.LOOK_AGAIN
        self._runner.begin(planned)
        return Trigger.PLAY

    def _may_log_in(self, planned: PlannedAction) -> bool:
        if wait := self._state.logins.until_next_try(planned.label):
            log.warning("Pausing for %.0f minutes to keep to care.logins_per_hour.", wait / 60)
            self._device.throttle.hold(wait, "keeping to care.logins_per_hour")
        return not (wait or self._login_runner.must_wait)

    def _put_keyboard_away(self, blocked: PlannedAction) -> Trigger:
        """Press BACK to close the keyboard, but never twice in a row."""
        last = self._tracker.last
        if last is None or last.note != PUT_KEYBOARD_AWAY.note:
            return self._take(PUT_KEYBOARD_AWAY)
        if blocked.action.verb is Verb.BACK:
            return self._take(blocked)
        return self._fail(blocked, "it stayed under the keyboard")

    def _send(self, send: Callable[[ManagedDevice, inputs.CheckedInput], bool]) -> Trigger:
        """Commit the intent, and then send the pending input. It is never sent twice."""
        pending, planned = self._input, self._input.planned
        if not pending.is_begun and self._reason_to_stop():
            return Trigger.LOOK_AGAIN  # another device has spent the budget meanwhile
        self._has_looked_twice = False
        self._tracker.begin(planned, pending.checked, again=pending.is_begun)
        pending.is_begun = True
        try:
            has_landed = send(self._device, pending.checked)
        except NotDelivered as error:
            self._tracker.not_delivered()
            if planned.item and not isinstance(error, inputs.NotTaken):
                self._state.checklist.record_failed_try(planned.item, "it did not reach the device")
            raise
        except DeviceError as error:
            self._note_attempt(planned)
            if isinstance(error, ReplyLost):
                self._outage.end()
            self._tracker.note_outage(may_not_have_landed=not isinstance(error, ReplyLost))
            raise
        self._note_attempt(planned)
        return Trigger.SENT if has_landed else Trigger.MISSED

    def _note_attempt(self, planned: PlannedAction) -> None:
        self._due_reset = None
        if planned.purpose is Purpose.RECOVER:
            self._recovery.note_attempt(planned.action.verb)

    def _fail(self, planned: PlannedAction, reason: str) -> Trigger:
        """Give up an action that could not be sent, and count that against its item."""
        log.info('Did not %s "%s": %s', planned.action.verb, planned.label, reason)
        if planned.probe:
            self._prober.note_refusal(reason)
        else:
            self._planner.abandon(planned, reason)
        self._note_attempt(planned)
        if planned.item:
            self._state.checklist.record_failed_try(planned.item, reason)
        return Trigger.LOOK_AGAIN

    def _reason_to_stop(self) -> tuple[Outcome, str] | None:
        if self._state.group.ending and not self._is_tidying:
            return Outcome.COMPLETE, self._state.group.ending
        if self._state.watcher.stop.is_set():
            return Outcome.INTERRUPTED, "it was asked to stop"
        spent = self._state.budget.spent() if self._is_tidying else self._prober.budget_spent()
        return (Outcome.BUDGET, spent) if spent else None

    def _finish(self, outcome: Outcome, why: str) -> Trigger:
        self._ending = (outcome, why)
        return Trigger.FINISH

    def _new_recovery(self) -> Recovery:
        policy = self._state.settings[PermissionSettings]
        may_clear = self._prober.has_begun and self._device.may_clear
        return Recovery(self._device.info.app, policy, may_clear=may_clear)
