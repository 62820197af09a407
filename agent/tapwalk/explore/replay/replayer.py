"""Plays a draft of a finding's flow from a fresh launch, and says whether the finding came back."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from functools import cached_property, partial

from tapwalk.device.errors import DeviceError
from tapwalk.device.protocol import Problem
from tapwalk.drive.analysis import ScreenAnalysis
from tapwalk.drive.findings import result_of
from tapwalk.drive.inputs import CheckedInput
from tapwalk.drive.managed_device import ManagedDevice
from tapwalk.drive.outage import Outage
from tapwalk.errors import TapwalkError
from tapwalk.explore.map.flow_builder import DraftStep, FlowBuilder, FlowDraft, Switches
from tapwalk.explore.probes.restoring import cost_of
from tapwalk.explore.replay.frames import Frames
from tapwalk.explore.replay.shrink import OutOfActions, ReplayResult
from tapwalk.explore.state.run_state import RunState
from tapwalk.explore.user_flows.handlers import HandlerPlayer
from tapwalk.explore.user_flows.login_attempt import LoginAttempt
from tapwalk.flows.driver import FlowDriver, FlowListener, StepFailed
from tapwalk.flows.file import step_from
from tapwalk.flows.format import Flow
from tapwalk.flows.player import Player
from tapwalk.flows.secrets import run_command
from tapwalk.settings.tables import ExploreSettings, FindingSettings, FlowSettings, RecoverySettings
from tapwalk.store.reasons import Reason, kind_of
from tapwalk.store.records import ActionRecord, Finding, Purpose, Result, Verdict
from tapwalk.ui.action import UNDO, Action, Verb
from tapwalk.ui.snapshot import Snapshot

_TARGET_SECONDS = 3.0
_LEAST_LATE_SECONDS = 1.0  # on an instant phone too, whose apps can have real timers
_INSTANT_LOAD_SECONDS = 3.0


class _Halted(TapwalkError):
    """No more replays can be made in this run."""


class BudgetSpent(_Halted):
    """The run has no actions or minutes left for replays."""


class Replayer(FlowListener):
    """Plays drafts of a finding's flow on one device, within an allowance of actions.

    `verify_findings` calls `begin` for each finding, and a `Search` then calls `reproduces`. Every
    input is guarded, and is saved as an action of the run.
    """

    def __init__(self, device: ManagedDevice, state: RunState, number: int) -> None:
        self._builder = FlowBuilder(state.store, state.graph)
        self.outages = 0
        self._state = state
        self._number = number
        self._settings = state.settings[FindingSettings]
        self._driver = FlowDriver(device, state.settings, self)
        self._outage = Outage(state.settings[RecoverySettings], self._driver.clock)
        timeout = 0.0 if device.info.is_instant else _TARGET_SECONDS
        flow = Flow(answer_permissions=True, timeout_seconds=timeout)
        self._player = Player(self._driver, flow, state.logins.secrets)
        self._popups = HandlerPlayer(state.handlers, self._driver)
        has_pictures = state.settings[ExploreSettings].screenshots
        self._frames = Frames(self._driver, state.folder, is_on=has_pictures)
        self._is_in_stage = False
        self._allowances: dict[str, int] = {}  # the actions that each finding has left
        self._finding = ""
        self._is_late = False  # whether the current finding shows only a while after its last step
        self._sent: ActionRecord | None = None
        self._login: LoginAttempt | None = None
        self._analysis: ScreenAnalysis | None = None
        self.has_played = False
        self.keeps_data = False  # while set, a replay begins with the data that the run left

    @property
    def is_fresh(self) -> bool:
        return self.can_reset and not self.keeps_data

    @property
    def can_reset(self) -> bool:
        # Clearing a browser leaves the data that its site keeps.
        device = self._driver.device
        return bool(self._settings.reset_command) or (device.may_clear and not device.is_web)

    @cached_property
    def _changed(self) -> Switches:
        """The switches that are not as the run found them."""
        return self._builder.switches()

    def begin(self, finding: Finding) -> None:
        self._state.report_progress(f"replaying {finding.error}")
        self._driver.device.throttle.release()  # no replay waits for the cap on logins
        if finding.id != self._finding:
            self._frames.begin_finding()
        self._finding, self._is_late = finding.id, not finding.oracle
        self._allowances.setdefault(finding.id, self._settings.replay_actions)
        with suppress(StepFailed):
            self._driver.rest(self._raise_if_stopped)

    def end(self) -> None:
        """Put back what the replays have changed, as far as the budget allows."""
        self._finding = ""
        with suppress(StepFailed, TapwalkError):
            self._end_conditions()
            if self._allowances and not self.is_fresh:
                self._restore_switches(keeping=[])
            elif self._settings.reset_command and (
                self._allowances or self._state.data.not_put_back(self._number)
            ):
                self._reset([])

    def reproduces(self, finding: Finding, draft: FlowDraft, proof: FlowDraft) -> ReplayResult:
        self._reset(draft)
        is_of_rule = finding.oracle in self._state.extensions.named("flow_rules")
        self._driver.device.judge.start_afresh([finding.oracle])
        self._driver.take_problems()
        self._frames.begin_replay()
        for number, step in enumerate(draft, start=1):
            self._frames.take(is_wanted=not step.is_launch)
            why_not = self._play(step)
            if shown := self._shown(finding):
                self._is_late = False
                return self._proved(number, proof, shown.error)
            if why_not:
                return ReplayResult(None, why_not, step)
        if is_of_rule:
            return self._proved(len(draft), proof, finding.error)
        with suppress(StepFailed):
            if self._is_late:
                self._driver.look_for_late_crash(at_least=_LEAST_LATE_SECONDS)
            else:
                self._driver.look()
        if shown := self._shown(finding):
            return self._proved(len(draft), proof, shown.error)
        is_quiet = not self._driver.problems
        return ReplayResult(
            None,
            "every step was played, and it did not happen"
            if is_quiet
            else "something else went wrong in its place",
        )

    def with_pictures(self, finding: Finding) -> Finding:
        self._frames.take()
        return self._frames.kept_for(finding)

    def _shown(self, finding: Finding) -> Problem | None:
        return next(
            filter(partial(self._state.findings.shows, finding), self._driver.problems), None
        )

    def _proved(self, steps: int, proof: FlowDraft, error: str) -> ReplayResult:
        """A proof is the user's own flow, or a wait. Its last step must fail, and no other."""
        for step in proof:
            written = step.written
            if self._driver.device.info.is_instant and written.get("loaded"):
                written = {**written, "timeout_seconds": _INSTANT_LOAD_SECONDS}
            played = self._player.play(step_from(written), guarded=False)
            if (played.verdict is Verdict.FAILED) != (step is proof[-1]):
                return ReplayResult(
                    None, f"{step.sentence}: {played.note.rstrip('.') or 'it held'}"
                )
        return ReplayResult(steps, error=error)

    def _reset(self, draft: FlowDraft) -> None:
        """Make the app as it was before the run, so that a draft must bring all that it needs."""
        with suppress(StepFailed):
            self._end_conditions()
            if self.keeps_data:
                return
            if self._driver.device.may_clear:
                self._driver.command(Verb.CLEAR)
        if command := self._settings.reset_command:
            try:
                run_command(
                    command, os.environ, self._state.settings[FlowSettings].command_timeout_s
                )
            except StepFailed as failure:
                raise _Halted(f"findings.reset_command: {failure}") from None
            self._state.data.forget_changes(self._number)
        elif not self.is_fresh:
            self._restore_switches(keeping=draft)

    def _end_conditions(self) -> None:
        for verb in reversed(list(self._driver.device.conditions)):
            self._driver.command(verb, UNDO)

    def _restore_switches(self, keeping: FlowDraft) -> None:
        """Put every changed switch back as the run found it, but for those that a draft sets."""
        sets = {(step.screen, step.key) for step in keeping if "checked" in step.written}
        undone = {name: self._changed.pop(name) for name in [*self._changed] if name not in sets}
        for draft in self._builder.setting(
            {name: (tap, not on) for name, (tap, on) in undone.items()}
        ):
            next(filter(None, map(self._play, draft)), None)  # one failure must not stop the rest
        self._changed.update(self._builder.switches(only=sets))

    def _play(self, step: DraftStep) -> str | None:
        """Play one step, and close any popup that follows. If it fails, say so and why."""
        try:
            if step.login:
                self._log_in(step.login)
            elif step.is_stage:
                self._play_stage(step)
            else:
                doubt = {"optional": True, "timeout_seconds": 0} if step.is_first_run else {}
                played = self._player.play(step_from({**step.written, **doubt}), guarded=True)
                if played.verdict is Verdict.FAILED:
                    raise StepFailed(played.note)
            self._popups.note_progress()
            self._popups.close_popups()
        except StepFailed as failure:
            return f"{step.sentence}: {str(failure).rstrip('.')}"
        return None

    def _play_stage(self, step: DraftStep) -> None:
        state = self._state
        if not state.atlas.are_namesakes(self._place, step.screen):
            if step.is_first_run:
                return
            raise StepFailed("its screen was not showing")
        if objection := state.setups.objection_to(step.key, is_data_fresh=self.is_fresh):
            raise StepFailed(objection)
        self._is_in_stage = True
        try:
            for _ in state.setups.play_again(step.key, self._driver, self._popups):
                pass
        finally:
            self._is_in_stage = False
        state.note_stage_played(step.key, self._place)

    @property
    def _place(self) -> str:
        return self._state.atlas.place_of(self._state.analyse(self._driver.shown))

    def _log_in(self, name: str) -> None:
        logins = self._state.logins
        if name not in logins.flows or not logins.flows[name].showing(self._driver.shown):
            return
        if logins.until_next_try(name):
            raise _Halted("it would need more logins than care.logins_per_hour allows")
        self._login = attempt = LoginAttempt(logins, name, self._driver, self._popups)
        try:
            while not attempt.advance():
                pass
        finally:
            self._login = None
        if attempt.failure:
            raise _Halted(f"{name} failed: {attempt.failure}")
        attempt.confirm(self._driver.shown, trusting=True)

    def _raise_if_stopped(self, reserve: int = 0) -> None:
        if self._state.watcher.stop.is_set():
            raise _Halted("it was asked to stop")
        if reason := self._state.budget.spent(reserve):
            raise BudgetSpent(reason)

    def on_tick(self) -> None:
        self._state.report_progress("replaying findings")
        if self._state.watcher.stop.is_set():
            self._raise_if_stopped()

    def wait_out(self, error: DeviceError) -> list[Problem]:
        self.outages += 1
        self.on_tick()
        return self._outage.wait_out(error, self._driver.device)

    def before(self, checked: CheckedInput, label: str) -> None:
        state = self._state
        action, conditions = checked.action, self._driver.device.conditions
        is_users = self._login or self._is_in_stage or self._popups.playing
        self._frames.mark(None if is_users else action.node)  # where it taps can be a secret
        if not (action.verb.is_condition and action.text == UNDO):  # there is always room to undo
            undoing = len(conditions) + action.verb.is_condition
            restoring = 0 if self.can_reset else cost_of(state.data.owed(self._number))
            self._raise_if_stopped(undoing + restoring + action.verb.inputs - 1)
        if is_users or self.can_reset:
            state.data.forget_look(self._number)
        else:
            self._protect_data(action)
        if self._login:  # a login that was cut short would count as failed
            if not self._popups.playing:
                self._login.note_input(checked.action.verb)
        elif self._finding:
            if self._allowances[self._finding] <= 0:
                most = self._settings.replay_actions
                raise OutOfActions(f"{most} actions (findings.replay_actions) ran out")
            self._allowances[self._finding] -= 1
        state.actions.count += 1
        number, verb = state.actions.count, checked.action.verb
        sent = ActionRecord(number, self._number, time.time(), Purpose.CHECK, verb, label)
        self._sent = state.store.put(sent)
        if verb.inputs > 1:
            state.actions.add_second_input(sent)
        state.commit()

    def _protect_data(self, action: Action) -> None:
        """With its own row left out, a flow would go on to edit one that the run did not make."""
        data, analysis = self._state.data, self._analysis
        for candidate in analysis.candidates.values() if analysis and action.node else ():
            is_target = action.node and candidate.element.node.index == action.node.index
            reason = kind_of(candidate.obstacle or "")
            is_same_verb = (candidate.element.verb is Verb.TYPE) == (action.verb is Verb.TYPE)
            if is_target and is_same_verb and candidate.binds_probes and Reason.GUARDED in reason:
                raise StepFailed(candidate.obstacle)
        screen = self._state.atlas.place_of(analysis) if analysis else ""
        number = self._state.actions.count + 1
        data.note_input(self._number, action, number, screen, is_restoring=False)
        self.has_played = True

    def after(self, snapshot: Snapshot) -> None:
        assert self._sent is not None
        self._outage.end()
        fault = result_of(self._driver.problems)
        result = fault or (Result.CHANGED if snapshot.in_app else Result.OUTSIDE)
        self._analysis = self._state.analyse(snapshot, self._number)
        self._state.data.note_look(self._number, self._analysis)
        self._state.note_writes(self._driver.device.writes())
        self._state.actions.record(self._sent, result, self._analysis)
