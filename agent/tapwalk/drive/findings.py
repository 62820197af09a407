"""From a problem that a device reports to a finding."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from tapwalk.device.protocol import Problem
from tapwalk.store.records import Finding, Result
from tapwalk.ui.text import one_line


def counted(known: Finding | None, problem: Problem, cause: int) -> Finding:
    """The finding with one more occurrence. `cause` is the number of an action or a row."""
    finding = known or Finding(
        id=problem.fingerprint,
        kind=problem.kind,
        error=one_line(problem.error, 300),
        trace=problem.trace,
        screen="",
        steps=(),
        actions=(),
        log=problem.log,
    )
    return replace(finding, actions=(*finding.actions, cause))


def fault_among(problems: Sequence[Problem]) -> Problem | None:
    """The latest that stopped the app from working."""
    return next((problem for problem in reversed(problems) if problem.is_fault), None)


def result_of(problems: Sequence[Problem]) -> Result | None:
    if fault := fault_among(problems):
        return Result.ANR if fault.kind == Result.ANR else Result.CRASH
    return None
