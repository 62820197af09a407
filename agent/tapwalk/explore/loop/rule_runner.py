"""Plays the flow of a user's `whenever` rule during an exploration."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from tapwalk.device.clock import CLOCK
from tapwalk.device.protocol import Problem
from tapwalk.drive.findings import fault_among
from tapwalk.drive.inputs import CheckedInput
from tapwalk.drive.managed_device import ManagedDevice
from tapwalk.drive.oracles.rules import PROPERTY, FlowRule
from tapwalk.explore.loop.tracker import Tracker
from tapwalk.explore.probes.session import Skip
from tapwalk.explore.state.run_state import RunState
from tapwalk.explore.work.planned_action import PlannedAction
from tapwalk.flows.driver import FlowDriver, FlowListener
from tapwalk.flows.file import load_flow
from tapwalk.flows.format import Expect
from tapwalk.flows.player import Player
from tapwalk.flows.secrets import fit_to_store
from tapwalk.store.records import Purpose, Verdict
from tapwalk.ui.snapshot import Snapshot


class RuleRunner(FlowListener):
    """Plays a rule's flow, unguarded, and turns a failed `expect` step into a problem."""

    def __init__(self, device: ManagedDevice, state: RunState, tracker: Tracker) -> None:
        self._state = state
        self._tracker = tracker
        self._driver = FlowDriver(device, state.settings, self, state.group.releasing_lock(CLOCK))
        self._planned = ("", "")  # the probe, and the note for its actions

    def play(self, name: str, rule: FlowRule, probe: str) -> Iterator[None]:
        """Play one step at each turn. Raises `Skip` if a step other than an `expect` fails."""
        flow = load_flow(rule.flow).flow
        player = Player(self._driver, flow, self._state.logins.secrets)
        self._planned = (probe, f"for the rule {name}")
        for number, step in enumerate(flow.steps, start=1):
            self._driver.forget()
            played = player.play(step, guarded=False)
            has_failed = played.verdict is Verdict.FAILED
            is_broken = (
                has_failed and isinstance(step, Expect) and not fault_among(self._driver.problems)
            )
            if is_broken:
                steps = (fit_to_store(s, player.public).written() for s in flow.steps[:number])
                error = step.note or f"{rule.flow.name}, step {number}: {played.note}"
                proof = ({"do": "expect", "on": {"text": rule.shows}}, *steps)
                problem = Problem(PROPERTY, error, played.note, (PROPERTY, name, str(step)), False)
                self._driver.problems.append(replace(problem, oracle=name, proof=proof))
            yield
            if is_broken:
                return
            if has_failed:
                raise Skip(f"its step {number} could not be played: {played.note}")

    def take_problems(self) -> list[Problem]:
        return self._driver.take_problems()

    def before(self, checked: CheckedInput, label: str) -> None:
        if spent := self._state.budget.spent():
            raise Skip(spent)
        probe, note = self._planned
        planned = PlannedAction(checked.action, Purpose.FLOW, label, note=note, probe=probe)
        self._tracker.begin(planned, checked)

    def after(self, snapshot: Snapshot) -> None:
        self._tracker.close_flow_input()
