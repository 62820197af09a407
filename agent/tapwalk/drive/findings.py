"""From a problem that a device reports to a finding."""

from __future__ import annotations

from dataclasses import replace

from tapwalk.device.protocol import Problem
from tapwalk.store.records import Finding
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
    )
    return replace(finding, actions=(*finding.actions, cause))
