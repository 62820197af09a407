"""Plays a stage of a set-up again, as one hop of a route."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from dataclasses import replace

from tapwalk.drive.inputs import CheckedInput
from tapwalk.drive.managed_device import ManagedDevice
from tapwalk.explore.loop.flow_runner import BudgetSpent, FlowRunner, flow_input
from tapwalk.explore.loop.tracker import Tracker
from tapwalk.explore.state.run_state import RunState
from tapwalk.explore.work.planned_action import PlannedAction
from tapwalk.flows.driver import StepFailed

log = logging.getLogger(__name__)


class StageRunner(FlowRunner):
    """Plays the user's own steps, so that a route types what the set-up typed, secrets too."""

    def __init__(self, device: ManagedDevice, state: RunState, tracker: Tracker) -> None:
        super().__init__(device, state, tracker)
        self._steps: Iterator[None] = iter(())
        self._sent: PlannedAction | None = None  # until its result has been seen

    def begin(self, planned: PlannedAction) -> None:
        super().begin(planned)
        self._planned, self._sent = planned, None
        self._steps = self._state.setups.play_again(planned.key, self._driver, self._popups)

    def advance(self) -> bool:
        try:
            next(self._steps)
        except StepFailed as failure:
            log.info("Did not get through %s", failure)
        except (StopIteration, BudgetSpent):
            pass
        else:
            return False
        if self._sent is None and (hop := self._planned.hop):
            self._tracker.note_missed(hop)
        return True

    def observe(self) -> None:
        if self._sent and self._tracker.screen:
            self._state.note_stage_played(self._sent.key, self._tracker.screen)
            self._sent = None

    def _own_input(self, checked: CheckedInput, label: str) -> PlannedAction:
        planned = flow_input(checked, label, self._planned.label)
        if self._sent is None:  # its first input stands for the whole stage on the map
            self._sent = planned = replace(planned, key=self._planned.key, hop=self._planned.hop)
        return planned
