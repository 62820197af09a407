"""What the runners of logins, handlers and set-ups share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from contextlib import suppress

from tapwalk.device.clock import CLOCK
from tapwalk.device.protocol import Problem
from tapwalk.drive.inputs import CheckedInput
from tapwalk.drive.managed_device import ManagedDevice
from tapwalk.explore.loop.tracker import Tracker
from tapwalk.explore.state.run_state import RunState
from tapwalk.explore.user_flows.handlers import HandlerPlayer
from tapwalk.explore.work.planned_action import PlannedAction
from tapwalk.flows.driver import FlowDriver, FlowListener, StepFailed
from tapwalk.store.records import Purpose
from tapwalk.ui.snapshot import Snapshot


class BudgetSpent(Exception):
    """Aborts a flow when the run's budget is spent."""


class FlowRunner(FlowListener, ABC):
    """Plays the user's flows on one device, and has each input recorded before it is sent.

    `Explorer` calls `begin`, and then `advance` until that returns True. It calls `observe` after
    every look.
    """

    def __init__(self, device: ManagedDevice, state: RunState, tracker: Tracker) -> None:
        self._state = state
        self._tracker = tracker
        self._clock = state.group.releasing_lock(CLOCK)
        self._driver = FlowDriver(device, state.settings, self, self._clock)
        self._popups = HandlerPlayer(state.handlers, self._driver)

    def begin(self, planned: PlannedAction) -> None:
        self._driver.forget()

    @abstractmethod
    def advance(self) -> bool:
        """Play one step. Return True if the screen must now be tracked."""

    def observe(self) -> None:
        """Take note of the screen that has just been tracked."""

    def take_problems(self) -> list[Problem]:
        return self._driver.take_problems()

    def before(self, checked: CheckedInput, label: str) -> None:
        if self._state.budget.spent():
            raise BudgetSpent
        handler = self._popups.playing
        planned = (
            flow_input(checked, label, handler) if handler else self._own_input(checked, label)
        )
        self._tracker.begin(planned, checked)

    def after(self, snapshot: Snapshot) -> None:
        self._tracker.close_flow_input()

    def _own_input(self, checked: CheckedInput, label: str) -> PlannedAction:
        """Describe an input of the runner's own flow, which may stand for an edge of the map."""
        return PlannedAction(checked.action, Purpose.FLOW, label)


class HandlerRunner(FlowRunner):
    """Closes the popups that show between moves. They are a detour, and stay off the map."""

    def advance(self) -> bool:
        with suppress(BudgetSpent, StepFailed):
            self._popups.close_popups(self._tracker.awaited)
        return True

    def note_progress(self) -> None:
        self._popups.note_progress()


def flow_input(checked: CheckedInput, label: str, flow: str) -> PlannedAction:
    return PlannedAction(checked.action, Purpose.FLOW, label, note=f"for {flow}")
