"""Walks through a flow one innermost step at a time, so that no screen is passed unseen."""

from __future__ import annotations

from collections import Counter, deque
from contextlib import ExitStack

from tapwalk.flows import format as steps
from tapwalk.flows.driver import StepFailed
from tapwalk.flows.format import Flow, Step
from tapwalk.flows.player import Played, Player
from tapwalk.flows.secrets import Secrets
from tapwalk.flows.target import Target
from tapwalk.flows.variables import Scope
from tapwalk.store.records import Verdict

_MOST_ROUNDS = 100


def chain_to(flow: Flow, path: str) -> list[Step]:
    """Return the step at a path such as "2.1", after the blocks that it is in."""
    chain, block = [], flow.steps
    for number in path.split("."):
        chain.append(step := block[int(number) - 1])
        block = step.then if isinstance(step, steps.Block) else ()
    return chain


def step_at(flow: Flow, path: str) -> Step:
    """Return the step at a path, within the subflows whose variables it may use."""
    *blocks, step = chain_to(flow, path)
    for block in reversed(blocks):
        if isinstance(block, steps.Run) and (block.given or block.variables):
            step = block.model_copy(update={"then": (step,), "delay_seconds": 0})
    return step


class Cursor:
    """The place that a player has reached in a flow.

    It enters each block, but for those that deal with their own failure, by `optional` or
    `retries`, and those whose condition uses a copied text.
    """

    def __init__(self, flow: Flow, player: Player, secrets: Secrets) -> None:
        self._flow = flow
        self._player = player
        self._secrets = secrets
        self._ahead = deque(map(str, range(1, len(flow.steps) + 1)))
        self._rounds: Counter[str] = Counter()

    @property
    def is_at_end(self) -> bool:
        return not self._ahead

    @property
    def path(self) -> str:
        return self._ahead[0]

    @property
    def step(self) -> Step:
        return chain_to(self._flow, self.path)[-1]

    def advance(self) -> Played:
        """Play a step or enter a block. After a failure or an exception, the cursor stays put."""
        step = self.step
        may_fail = step.optional or (isinstance(step, steps.Run) and step.retries > 0)
        if isinstance(step, steps.Block) and not may_fail:
            try:
                condition = step.on and self._bound(step.on)
            except StepFailed:
                pass
            else:
                return self._enter(step, condition)
        played = self._player.play(step_at(self._flow, self.path), guarded=False)
        if played.verdict is not Verdict.FAILED:
            self._ahead.popleft()
        return played

    def _enter(self, block: steps.Block, condition: Target | None) -> Played:
        """Test a block's condition and, if it holds, put its steps next."""
        wait = steps.Wait(do="wait")
        keys = block.model_dump(include={"absent", "delay_seconds", "timeout_seconds"})
        test = (
            steps.If(do="if", on=condition, then=(wait,), **keys)
            if condition
            else steps.Wait(do="wait", delay_seconds=block.delay_seconds)
        )
        played = self._player.play(test, guarded=False)
        if played.verdict is Verdict.FAILED:
            return played
        times = block.times if isinstance(block, steps.Repeat) else 1
        rounds = self._rounds.pop(self.path, 0) + 1
        if played.verdict is Verdict.PASSED and not times and rounds > _MOST_ROUNDS:
            return Played(Verdict.FAILED, f"it had not ended after {_MOST_ROUNDS} rounds")
        path = self._ahead.popleft()
        if played.verdict is Verdict.PASSED:
            if rounds != times:
                self._rounds[path] = rounds
                self._ahead.appendleft(path)
            self._ahead.extendleft(f"{path}.{n}" for n in range(len(block.then), 0, -1))
        return Played()

    def _bound(self, target: Target) -> Target:
        scope = Scope(self._flow, self._secrets.given, self._secrets.of, {})
        with ExitStack() as stack:
            for block in chain_to(self._flow, self.path)[:-1]:
                if isinstance(block, steps.Run):
                    stack.enter_context(scope.inside(block))
            return scope.bound(target, [])
