"""Turns the problems that devices and oracles report into findings."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

from tapwalk.device.protocol import Problem
from tapwalk.drive.events import FindingMade
from tapwalk.drive.extensions import Extensions
from tapwalk.store.database import Store
from tapwalk.store.records import Finding, Result
from tapwalk.ui.text import one_line

log = logging.getLogger(__name__)


class FindingLog:
    """The findings of one run. Problems that share a fingerprint are one finding.

    Exploring and playing both add to it. Changes are staged, and the caller commits them.
    """

    def __init__(self, store: Store, extensions: Extensions) -> None:
        self._store = store
        self._extensions = extensions
        self.by_id = {finding.id: finding for finding in store.select(Finding)}

    def add(self, problem: Problem, cause: int, with_flow: Callable[[Finding], Finding]) -> None:
        """Count one occurrence of a problem, and tell the listeners.

        `cause` is the number of the action or the row that led to it. `with_flow` returns the
        finding with a flow that reproduces it.
        """
        error = one_line(problem.error, 300)
        finding = self.by_id.get(problem.fingerprint) or Finding(
            problem.fingerprint, problem.kind, error, problem.trace, "", (), (), log=problem.log
        )
        finding = with_flow(replace(finding, actions=(*finding.actions, cause)))
        log.warning("Found %s: %s", finding.kind, finding.error)
        self._extensions.note(FindingMade(finding))
        self.put(finding)

    def put(self, finding: Finding) -> None:
        self.by_id[finding.id] = self._store.put(finding)

    def unverified(self) -> list[Finding]:
        """Return the findings that have not been replayed yet."""
        return [finding for finding in self.by_id.values() if finding.reproduced is None]


def fault_among(problems: Sequence[Problem]) -> Problem | None:
    """Return the latest of the problems that stopped the app from working."""
    return next((problem for problem in reversed(problems) if problem.is_fault), None)


def result_of(problems: Sequence[Problem]) -> Result | None:
    if fault := fault_among(problems):
        return Result.ANR if fault.kind == Result.ANR else Result.CRASH
    return None
