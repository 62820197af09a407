"""Plays the `--setup` flows once, and puts each screen that they pass through on the map."""

from __future__ import annotations

import logging
from dataclasses import replace

from tapwalk.device.errors import DeviceError
from tapwalk.device.protocol import Problem
from tapwalk.drive import inputs
from tapwalk.drive.analysis import ScreenAnalysis
from tapwalk.drive.managed_device import ManagedDevice
from tapwalk.drive.outage import Outage
from tapwalk.errors import TapwalkError
from tapwalk.explore.loop.flow_runner import BudgetSpent, FlowRunner, flow_input
from tapwalk.explore.loop.tracker import Tracker
from tapwalk.explore.state.run_state import RunState
from tapwalk.explore.user_flows.cursor import Cursor
from tapwalk.explore.user_flows.triggered import is_about
from tapwalk.explore.work.planned_action import PlannedAction
from tapwalk.flows import format as steps
from tapwalk.flows.driver import StepFailed
from tapwalk.flows.player import Played, Player
from tapwalk.settings.tables import RecoverySettings
from tapwalk.store.reasons import Reason, kind_of
from tapwalk.store.records import Purpose, Verdict
from tapwalk.ui.action import Action, Verb
from tapwalk.ui.identity import identify
from tapwalk.ui.snapshot import Snapshot

log = logging.getLogger(__name__)


class _NotTracked(Exception):
    """Holds back a step's first input until the screen that it is sent on is on the map."""


class SetupRunner(FlowRunner):
    """Plays the set-ups on one device. The steps on each screen make a stage, one edge of the map.

    While `next_action` returns one, `Explorer` does nothing else but close popups and log in.
    """

    def __init__(self, device: ManagedDevice, state: RunState, tracker: Tracker) -> None:
        super().__init__(device, state, tracker)
        self._setups = state.setups
        self._outage = Outage(state.settings[RecoverySettings], self._clock)
        self._stage: str | None = None  # the key of the one that is being played
        self._has_restarted = False  # since the last screen that was tracked
        self._may_hold_back, self._has_sent = True, False  # of the current step
        self.start_over()

    def start_over(self) -> None:
        """Go to the first step of the first set-up that has not passed on this device."""
        self._name = self._setups.due_for(self._tracker.record.id) or ""
        self._tracker.awaited = None
        if self._name:
            flow, secrets = self._setups.flows[self._name], self._setups.secrets
            self._player = Player(self._driver, flow, secrets)
            self._cursor = Cursor(flow, self._player, secrets)
            self._tracker.awaited = self._cursor.step

    def next_action(self) -> PlannedAction | None:
        """Return the action that goes on with a set-up. Raises `TapwalkError` if one has failed."""
        if self._name and (why := self._setups.records[self._name].why):
            raise TapwalkError(f"The set-up {self._name} failed at {why}")
        return PlannedAction(Action(Verb.FLOW), Purpose.FLOW, self._name) if self._name else None

    def gives_way_to_login(self, now: ScreenAnalysis) -> bool:
        return bool(now.due and not is_about(self._cursor.step, now.due.nodes[0], now.snapshot))

    def begin(self, planned: PlannedAction) -> None:
        super().begin(planned)
        self._stage, self._has_restarted = None, False

    def advance(self) -> bool:
        cursor = self._cursor
        path, step, self._has_sent = cursor.path, cursor.step, False
        try:
            played = self._play_step()
        except (_NotTracked, BudgetSpent):
            self._may_hold_back = False  # once is enough, even on a screen that never rests
            return True
        except StepFailed as failure:
            played = Played(Verdict.FAILED, self._driver.masker.mask_text(str(failure)))
        except DeviceError as error:
            self._fail(f"its input may or may not have landed. {error}")
            raise
        if self._stage and (self._has_sent or isinstance(step, steps.Copy)):
            self._setups.extend_stage(self._stage, path, self._player.public)
        self._may_hold_back = True
        if played.verdict is Verdict.FAILED:
            self._fail(played.note)
        elif cursor.is_at_end:
            self._pass()
        else:
            self._tracker.awaited = cursor.step
            return False
        return True

    def observe(self) -> None:
        if self._stage and self._tracker.screen:
            self._setups.update_stage(self._stage, led_to=self._tracker.screen)
            self._stage = None

    def _play_step(self) -> Played:
        step, shown = self._cursor.step, self._driver.shown
        if self._may_hold_back and self.gives_way_to_login(self._state.analyse(shown)):
            raise _NotTracked
        self._popups.close_popups(step)
        self._popups.note_progress()
        self._player.secret_typed_at = None
        played = self._cursor.advance()
        if self._stage and self._player.secret_typed_at is not None:
            self._setups.update_stage(self._stage, has_secret=True)
        return played

    def _own_input(self, checked: inputs.CheckedInput, label: str) -> PlannedAction:
        action, planned = checked.action, flow_input(checked, label, self._name)
        is_restart = isinstance(self._cursor.step, steps.Launch | steps.Stop)
        if self._may_hold_back and not self._has_sent and self._has_moved_on(is_restart):
            raise _NotTracked
        if is_restart:  # a finding's flow and a route have their own launch
            self._has_restarted = True
            return replace(planned, purpose=Purpose.ROUTE) if action.node is None else planned
        self._has_sent = True
        if self._stage is None:
            self._stage = self._setups.new_stage(self._name, self._tracker.screen)
            planned = replace(planned, key=self._stage)
        if objection := self._objection_to(action):
            self._setups.update_stage(self._stage, objection=objection)
        return planned

    def _has_moved_on(self, is_restart: bool) -> bool:
        if is_restart:
            return self._stage is not None
        shown, tracked = self._driver.shown, self._tracker.analysis.snapshot
        is_other = identify(shown).id != identify(tracked).id
        return shown.in_app and (is_other or self._has_restarted)

    def _objection_to(self, action: Action) -> str | None:
        """Return what the guard would say. It has nothing against a secret that the user gave."""
        screen = self._driver.screen
        try:
            if screen.in_app:
                inputs.check(action, screen, self._state.analyse(screen).guard)
        except inputs.Guarded as refusal:
            if Reason.LOGIN_WALL not in kind_of(str(refusal)):
                return self._driver.masker.mask_quotes(str(refusal))
        except inputs.Refusal:
            pass  # the step has its own way to reach the control
        return None

    def _pass(self) -> None:
        log.info("%s has passed", self._name)
        passed_on = (*self._setups.records[self._name].passed_on, self._tracker.record.id)
        self._setups.update(self._name, passed_on=passed_on)
        self._tracker.commit()
        self.start_over()

    def _fail(self, note: str) -> None:
        why = f"step {self._cursor.path}, {self._cursor.step}: {note.rstrip('.')}"
        self._setups.update(self._name, why=why)
        self._tracker.commit()

    def after(self, snapshot: Snapshot) -> None:
        super().after(snapshot)
        self._outage.end()

    def wait_out(self, error: DeviceError) -> list[Problem]:
        return self._outage.wait_out(error, self._driver.device)
