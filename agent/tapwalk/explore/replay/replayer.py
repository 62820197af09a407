"""Plays each finding's flow from a fresh launch, and keeps the shortest that reproduces it."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from threading import Event

from tapwalk.device.errors import DeviceError
from tapwalk.device.protocol import Problem
from tapwalk.drive.findings import result_of
from tapwalk.drive.inputs import CheckedInput
from tapwalk.drive.managed_device import ManagedDevice
from tapwalk.drive.outage import Outage
from tapwalk.errors import PluginError, TapwalkError
from tapwalk.explore.login.attempt import LoginAttempt
from tapwalk.explore.map.flow_builder import LONGEST_HISTORY, DraftStep, FlowBuilder, FlowDraft
from tapwalk.explore.state.run_state import RunState
from tapwalk.flows.driver import LATE_CRASH_SECONDS, FlowDriver, FlowListener, StepFailed
from tapwalk.flows.file import step_from
from tapwalk.flows.format import Flow
from tapwalk.flows.player import Player
from tapwalk.settings.tables import FindingSettings, RecoverySettings
from tapwalk.store.database import StoreError
from tapwalk.store.records import ActionRecord, Finding, Purpose, Result, Verdict
from tapwalk.ui.snapshot import Snapshot

log = logging.getLogger(__name__)

Switches = dict[tuple[str, str], tuple[ActionRecord, bool]]

_TARGET_SECONDS = 3.0
_MOST_TRIES = 2


class _OutOfBounds(Exception):
    """This check has had its share of actions."""


class _Halted(TapwalkError):
    """No more checks can be made."""


class Replayer(FlowListener):
    def __init__(
        self,
        device: ManagedDevice,
        state: RunState,
        number: int,
        *,
        stop: Event,
        on_step: Callable[[str], None],
    ) -> None:
        self._state = state
        self._device = number
        self._stop = stop
        self._on_step = on_step
        self._settings = state.settings[FindingSettings]
        self._driver = FlowDriver(device, state.settings, self)
        self._outage = Outage(state.settings[RecoverySettings], self._driver.clock)
        self._had_outage = False
        timeout = 0.0 if device.info.is_instant else _TARGET_SECONDS
        flow = Flow(answer_permissions=True, timeout_seconds=timeout)
        self._player = Player(self._driver, flow, state.logins.secrets)
        self._builder = FlowBuilder(state.store, state.graph)
        self._standing: Switches = {}  # that are not as the run found them
        self._allowance = 0
        self._sent: ActionRecord | None = None
        self._login: LoginAttempt | None = None
        self._setback = ""

    def check_all(self, *, may_play: bool) -> None:
        self._state.commit()
        hindrance = None if may_play else "the run was interrupted"
        if not self._settings.replay:
            hindrance = "findings.replay is off"
        unchecked = [found for found in self._state.findings.values() if found.reproduced is None]
        if unchecked and not hindrance:
            self._standing = self._builder.switches()
            self._driver.device.throttle.release()  # no replay waits for the cap on logins
        for finding in map(self._builder.with_shortest, unchecked):
            try:
                finding = finding if hindrance else self._checked_with_retry(finding)
            except (StoreError, PluginError):
                raise
            except TapwalkError as error:
                hindrance = str(error).rstrip(".")
            if hindrance:
                finding = replace(finding, replay=f"not replayed: {hindrance}")
            log.info("%s: %s", finding.error, finding.replay)
            self._state.put_finding(finding)
            self._state.commit()

    def _checked_with_retry(self, finding: Finding) -> Finding:
        """A check that failed amid trouble with the device says nothing, and is made again."""
        for _ in range(_MOST_TRIES):
            self._had_outage = False
            try:
                checked = self._checked(finding)
            except DeviceError as error:  # nobody knows whether an input landed
                self.wait_out(error)
                continue
            if checked.reproduced or not self._had_outage:
                return checked
        return replace(finding, replay="not replayed: the device kept failing")

    def _checked(self, finding: Finding) -> Finding:
        self._on_step(f"replaying {finding.error}")
        self._allowance = self._settings.replay_actions
        with suppress(_OutOfBounds, StepFailed):
            self._driver.rest(self._raise_if_stopped)
            self._put_back(keeping={})
        self._allowance = self._settings.replay_actions
        best: tuple[FlowDraft, str] | None = None
        try:
            for better in self._reproductions(finding):
                best = better
        except _OutOfBounds:
            self._setback = (
                f"{self._settings.replay_actions} actions (findings.replay_actions) ran out"
            )
        if best is None:
            return replace(finding, reproduced=False, replay=f"not reproduced: {self._setback}")
        return replace(self._builder.with_draft(finding, best[0]), reproduced=True, replay=best[1])

    def _reproductions(self, finding: Finding) -> Iterator[tuple[FlowDraft, str]]:
        """Ways that bring the finding about, each shorter than the one before."""
        builder = self._builder
        shortest, sent = builder.shortest(finding)
        if self._brings_about(finding, shortest):
            yield shortest, "reproduced by the shortest route"
            return
        if sent is None:
            return
        needed = builder.switches(up_to=sent)
        tried = [shortest]
        if needed and self._brings_about(
            finding, builder.setting(needed.values(), shortest), needed
        ):
            while needed:
                yield (
                    builder.setting(needed.values(), shortest),
                    "reproduced once switches were set",
                )
                needed = self._half_that_will_do(finding, needed, shortest)
            return
        recent = min(map(builder.history, builder.occurrences(finding)), key=len)
        for draft in (
            builder.without_idle_loops(recent, self._changes_state),
            recent,
            builder.history(sent, launches=LONGEST_HISTORY),
        ):
            if draft not in tried and self._brings_about(finding, draft):
                yield draft, "reproduced by a longer history, as the shortest route did not"
                return
            tried.append(draft)

    def _half_that_will_do(
        self, finding: Finding, switches: Switches, route: FlowDraft
    ) -> Switches:
        both = list(switches.items())
        middle = len(both) // 2
        for half in map(dict, (both[middle:], both[:middle]) if middle else ()):
            self._put_back(keeping=half)
            if self._brings_about(finding, self._builder.setting(half.values(), route), half):
                return half
        return {}

    def _put_back(self, keeping: Switches) -> None:
        """A switch that the run left on would hide that a fresh phone needs it set."""
        standing = self._standing.items()
        undone = [(sent, not is_on) for name, (sent, is_on) in standing if name not in keeping]
        self._standing = {name: both for name, both in self._standing.items() if name in keeping}
        draft = self._builder.setting(undone)
        starts = [place for place, move in enumerate(draft) if move.step.get("do") == "launch"]
        for start, end in pairwise([*starts, len(draft)]):
            self._play(draft[start:end])

    def _brings_about(
        self, finding: Finding, draft: FlowDraft, sets: Switches | None = None
    ) -> bool:
        self._standing |= sets or {}
        self._driver.take_problems()
        self._setback = "something else went wrong in its place"
        if self._play(draft) and not self._driver.problems:
            with suppress(StepFailed):
                self._driver.sleep(LATE_CRASH_SECONDS)
                self._driver.look()
            self._setback = "every step was played, and it did not happen"
        return any(found.fingerprint == finding.id for found in self._driver.take_problems())

    def _play(self, draft: FlowDraft) -> bool:
        for move in draft:
            if move.login:
                failure = self._log_in(move.login)
            else:
                self._driver.is_guarded = True
                doubt = {"optional": True, "timeout_seconds": 0} if move.is_first_run else {}
                played = self._player.play(step_from({**move.step, **doubt}))
                failure = played.note if played.verdict is Verdict.FAILED else None
            if failure:
                self._setback = f"{move.sentence}: {failure.rstrip('.')}"
                return False
        return True

    def _log_in(self, name: str) -> str | None:
        logins = self._state.logins
        if name not in logins.flows or not logins.flows[name].showing(self._driver.shown):
            return None
        if logins.until_next_try(name):
            raise _Halted("it would need more logins than care.logins_per_hour allows")
        self._driver.is_guarded = False
        self._login = attempt = LoginAttempt(logins, name, self._driver)
        try:
            while not attempt.advance():
                pass
        finally:
            self._login = None
        if attempt.failure:
            raise _Halted(f"{name} failed: {attempt.failure}")
        attempt.confirm(self._driver.shown, trusting=True)
        return None

    def _changes_state(self, move: DraftStep) -> bool:
        is_entry = move.step.get("do") in ("type", "launch", "if")
        return is_entry or self._state.checklist.commits(move.screen, move.key)

    def _raise_if_stopped(self) -> None:
        if reason := "it was asked to stop" * self._stop.is_set() or self._state.spent_budget():
            raise _Halted(reason)

    def on_tick(self) -> None:
        self._on_step("replaying findings")
        if self._stop.is_set():
            self._raise_if_stopped()

    def wait_out(self, error: DeviceError) -> list[Problem]:
        self._had_outage = True
        self.on_tick()
        return self._outage.wait_out(error, self._driver.device)

    def before(self, checked: CheckedInput, label: str) -> None:
        state = self._state
        self._raise_if_stopped()
        if self._login:  # never cut short, which would count against it
            self._login.note_input(checked.action.verb)
        elif self._allowance <= 0:
            raise _OutOfBounds
        self._allowance -= 1
        state.actions += 1
        self._sent = state.store.put(
            ActionRecord(
                state.actions, self._device, time.time(), Purpose.CHECK, checked.action.verb, label
            )
        )
        state.commit()

    def after(self, snapshot: Snapshot) -> None:
        assert self._sent is not None
        self._outage.end()
        result = result_of(self._driver.problems) or (
            Result.CHANGED if snapshot.in_app else Result.OUTSIDE
        )
        self._state.record(self._sent, result, self._state.read(snapshot))
