"""Plays the `--before` flows during an exploration."""

from __future__ import annotations

from dataclasses import replace

from tapwalk.drive.inputs import CheckedInput
from tapwalk.drive.managed_device import ManagedDevice
from tapwalk.explore.loop.flow_runner import BudgetSpent, FlowRunner, flow_input
from tapwalk.explore.loop.tracker import Tracker
from tapwalk.explore.state.run_state import RunState
from tapwalk.explore.user_flows.login_attempt import LoginAttempt
from tapwalk.explore.user_flows.logins import TRIES_ON_A_SCREEN
from tapwalk.explore.work.planned_action import PlannedAction
from tapwalk.store.records import Status


class LoginRunner(FlowRunner):
    """Plays `--before` flows on one device. A whole flow is recorded as one edge of the map."""

    def __init__(self, device: ManagedDevice, state: RunState, tracker: Tracker) -> None:
        super().__init__(device, state, tracker)
        self._logins = state.logins
        self._move: tuple[PlannedAction, LoginAttempt] | None = None
        self._unproven: LoginAttempt | None = None  # it ended well, but is not confirmed yet
        self._has_sent = False
        self._may_have_left_digits = any(  # a kill may have cut a PIN short
            flow.uses_keypad and self._logins.records[name].in_doubt
            for name, flow in self._logins.flows.items()
        )

    def take_need_to_restart(self) -> bool:
        """Return True once after a keypad was left half filled, which would spoil the next PIN."""
        needed, self._may_have_left_digits = self._may_have_left_digits, False
        return needed

    @property
    def must_wait(self) -> bool:
        """Whether another device is logging in."""
        return self._logins.holder not in (None, self)

    def begin(self, planned: PlannedAction) -> None:
        super().begin(planned)
        attempt = LoginAttempt(self._logins, planned.label, self._driver, self._popups)
        self._move = (planned, attempt)
        self._logins.holder, self._unproven, self._has_sent = self, None, False

    def advance(self) -> bool:
        assert self._move is not None
        planned, attempt = self._move
        try:
            if not attempt.advance():
                return False
        except BudgetSpent:
            pass
        else:
            self._unproven = None if attempt.failure else attempt
        if self._unproven is None:
            self._note_failure(planned, attempt.failure)
        self.abandon()
        return True

    def abandon(self) -> None:
        if self._move and self._has_sent and self._unproven is None:
            self._may_have_left_digits |= self._logins.flows[self._move[0].label].uses_keypad
        self._move = None
        if self._logins.holder is self:
            self._logins.holder = None

    def observe(self) -> None:
        """Confirm the last login, if the current screen shows that it worked."""
        if self._unproven and self._unproven.confirm(self._tracker.analysis.snapshot):
            self._unproven = None

    def _own_input(self, checked: CheckedInput, label: str) -> PlannedAction:
        assert self._move is not None
        whole, attempt = self._move
        attempt.note_input(checked.action.verb)
        planned = flow_input(checked, label, attempt.name)
        if not self._has_sent:  # its first input stands for the whole flow on the map
            planned = replace(planned, key=whole.key, item=whole.item, hop=whole.hop)
        self._has_sent = True
        return planned

    def _note_failure(self, planned: PlannedAction, why: str | None) -> None:
        if self._has_sent and planned.item:
            self._tracker.withhold_item()
        if why is None:
            return
        failed_on = self._logins.records[planned.label].failed_on
        if planned.item and failed_on.count(planned.item.screen) >= TRIES_ON_A_SCREEN:
            self._state.checklist.update(planned.item, status=Status.FAILED, reason=why)
        self._tracker.commit()
        self._logins.require_unbarred(planned.label)
