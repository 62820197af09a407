"""Plays a draft of a finding's flow from a fresh launch, and says whether the finding came back."""

from __future__ import annotations

import time
from contextlib import suppress
from functools import cached_property
from itertools import pairwise

from tapwalk.device.errors import DeviceError
from tapwalk.device.protocol import Problem
from tapwalk.drive.findings import result_of
from tapwalk.drive.inputs import CheckedInput
from tapwalk.drive.managed_device import ManagedDevice
from tapwalk.drive.outage import Outage
from tapwalk.errors import TapwalkError
from tapwalk.explore.login.attempt import LoginAttempt
from tapwalk.explore.map.flow_builder import FlowBuilder, FlowDraft, Switches
from tapwalk.explore.replay.shrink import OutOfActions, ReplayResult
from tapwalk.explore.state.run_state import RunState
from tapwalk.flows.driver import LATE_CRASH_SECONDS, FlowDriver, FlowListener, StepFailed
from tapwalk.flows.file import step_from
from tapwalk.flows.format import Flow
from tapwalk.flows.player import Player
from tapwalk.settings.tables import FindingSettings, RecoverySettings
from tapwalk.store.records import ActionRecord, Finding, Purpose, Result, Verdict
from tapwalk.ui.snapshot import Snapshot

_TARGET_SECONDS = 3.0


class _Halted(TapwalkError):
    """No more replays can be made in this run."""


class Replayer(FlowListener):
    """Plays drafts of a finding's flow on one device, within an allowance of actions.

    `verify_findings` calls `begin` for each finding, and `shrink` then calls `reproduces`. Every
    input is guarded, and is saved as an action of the run.
    """

    def __init__(self, device: ManagedDevice, state: RunState, number: int) -> None:
        self.builder = FlowBuilder(state.store, state.graph)
        self.outages = 0
        self._state = state
        self._number = number
        self._most_actions = state.settings[FindingSettings].replay_actions
        self._driver = FlowDriver(device, state.settings, self)
        self._outage = Outage(state.settings[RecoverySettings], self._driver.clock)
        timeout = 0.0 if device.info.is_instant else _TARGET_SECONDS
        flow = Flow(answer_permissions=True, timeout_seconds=timeout)
        self._player = Player(self._driver, flow, state.logins.secrets)
        self._allowance = 0
        self._sent: ActionRecord | None = None
        self._login: LoginAttempt | None = None

    @cached_property
    def _changed(self) -> Switches:
        """The switches that are not as the run found them."""
        return self.builder.switches()

    def begin(self, finding: Finding) -> None:
        """Restore the switches, and give the finding a full allowance of actions.

        A switch that the run left on would hide the fact that a fresh install needs it set.
        """
        self._state.report_progress(f"replaying {finding.error}")
        self._driver.device.throttle.release()  # no replay waits for the cap on logins
        self._allowance = self._most_actions
        with suppress(OutOfActions, StepFailed):
            self._driver.rest(self._raise_if_stopped)
            self.restore_switches(keeping={})
        self._allowance = self._most_actions

    def restore_switches(self, keeping: Switches) -> None:
        undone = {name: self._changed.pop(name) for name in [*self._changed] if name not in keeping}
        draft = self.builder.setting({name: (tap, not on) for name, (tap, on) in undone.items()})
        starts = [place for place, step in enumerate(draft) if step.written.get("do") == "launch"]
        for start, end in pairwise([*starts, len(draft)]):  # one failure must not stop the rest
            self._play(draft[start:end])

    def reproduces(self, finding: Finding, draft: FlowDraft, sets: Switches) -> ReplayResult:
        self._changed.update(sets)
        self._driver.take_problems()
        why_not = self._play(draft)
        if not why_not and not self._driver.problems:
            with suppress(StepFailed):
                self._driver.sleep(LATE_CRASH_SECONDS)
                self._driver.look()
            why_not = "every step was played, and it did not happen"
        seen = {problem.fingerprint for problem in self._driver.take_problems()}
        return ReplayResult(finding.id in seen, why_not or "something else went wrong in its place")

    def _play(self, draft: FlowDraft) -> str | None:
        """Play until a step fails. Return that step and its failure, if one does."""
        for step in draft:
            if step.login:
                self._log_in(step.login)
                continue
            doubt = {"optional": True, "timeout_seconds": 0} if step.is_first_run else {}
            played = self._player.play(step_from({**step.written, **doubt}), guarded=True)
            if played.verdict is Verdict.FAILED:
                return f"{step.sentence}: {played.note.rstrip('.')}"
        return None

    def _log_in(self, name: str) -> None:
        logins = self._state.logins
        if name not in logins.flows or not logins.flows[name].showing(self._driver.shown):
            return
        if logins.until_next_try(name):
            raise _Halted("it would need more logins than care.logins_per_hour allows")
        self._login = attempt = LoginAttempt(logins, name, self._driver)
        try:
            while not attempt.advance():
                pass
        finally:
            self._login = None
        if attempt.failure:
            raise _Halted(f"{name} failed: {attempt.failure}")
        attempt.confirm(self._driver.shown, trusting=True)

    def _raise_if_stopped(self) -> None:
        is_asked = self._state.watcher.stop.is_set()
        if reason := "it was asked to stop" if is_asked else self._state.budget.spent():
            raise _Halted(reason)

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
        self._raise_if_stopped()
        if self._login:  # a login that was cut short would count as failed
            self._login.note_input(checked.action.verb)
        elif self._allowance <= 0:
            raise OutOfActions(f"{self._most_actions} actions (findings.replay_actions) ran out")
        self._allowance -= 1
        state.actions.count += 1
        number, verb = state.actions.count, checked.action.verb
        sent = ActionRecord(number, self._number, time.time(), Purpose.CHECK, verb, label)
        self._sent = state.store.put(sent)
        state.commit()

    def after(self, snapshot: Snapshot) -> None:
        assert self._sent is not None
        self._outage.end()
        fault = result_of(self._driver.problems)
        result = fault or (Result.CHANGED if snapshot.in_app else Result.OUTSIDE)
        self._state.actions.record(self._sent, result, self._state.analyse(snapshot))
