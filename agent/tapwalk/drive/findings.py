"""Turns the problems that devices and oracles report into findings."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

from tapwalk.device.protocol import Problem
from tapwalk.drive.events import FindingMade
from tapwalk.drive.extensions import Extensions
from tapwalk.drive.variants import Trigger, is_other_bug, likeness, variant_of, with_variant
from tapwalk.store.database import Store
from tapwalk.store.records import Finding, Result, Variant
from tapwalk.ui.text import digest, one_line

log = logging.getLogger(__name__)


class FindingLog:
    """The findings of one run. Problems that share a fingerprint are usually one finding.

    Exploring and playing both add to it. Changes are staged, and the caller commits them.
    """

    def __init__(self, store: Store, extensions: Extensions) -> None:
        self._store = store
        self._extensions = extensions
        self.by_id = {finding.id: finding for finding in store.select(Finding)}
        self._announced: set[str] = set()

    def add(
        self,
        problem: Problem,
        cause: int,
        trigger: Trigger,
        shown_on: str,
        with_flow: Callable[[Finding], Finding],
    ) -> Finding:
        """Count one occurrence of a problem, and tell the listeners if its finding counts.

        `cause` is the number of the action or the row that led to it, and `shown_on` names its
        screen. `with_flow` returns the finding with a flow that reproduces it.
        """
        seen = (each for finding in self.by_id.values() for each in finding.variants)
        variant = variant_of(problem, trigger, seen)
        finding = self._likeliest(problem, variant)
        if finding is None or is_other_bug(finding, variant):
            finding = self._new(problem, variant, shown_on)
        elif problem.fingerprint not in finding.fingerprints and not problem.is_vague:
            finding = replace(finding, aliases=(*finding.aliases, problem.fingerprint))
        if variant:
            finding = replace(finding, variants=with_variant(finding.variants, variant))
        finding = with_flow(replace(finding, actions=(*finding.actions, cause)))
        self.by_id[finding.id] = self._store.put(finding)
        if finding.counts:
            self._announce(finding)
        elif len(finding.actions) == 1:
            log.info("Suspected %s: %s", finding.kind, finding.error)
        return finding

    def put(self, finding: Finding) -> None:
        """Save the result of a replay."""
        if finding.counts and not self.by_id[finding.id].counts:
            self._announce(finding)
        self.by_id[finding.id] = self._store.put(finding)

    def unfinished(self) -> list[Finding]:
        """Return the findings that have yet to be replayed or shrunk."""
        return [f for f in self.by_id.values() if f.reproduced is None or not f.is_shrunk]

    def shows(self, finding: Finding, problem: Problem) -> bool:
        """Whether the problem of a replay is this finding, and no other with its fingerprint."""
        variant = variant_of(problem, Trigger(key="a replay"))
        likeliest = self._likeliest(problem, variant) or finding
        is_best = likeness(finding, variant) >= likeness(likeliest, variant)
        return is_best and _fits(finding, problem)

    def _likeliest(self, problem: Problem, variant: Variant | None) -> Finding | None:
        fitting = (finding for finding in self.by_id.values() if _fits(finding, problem))
        return max(fitting, key=lambda finding: likeness(finding, variant), default=None)

    def _new(self, problem: Problem, variant: Variant | None, shown_on: str) -> Finding:
        # The first of several bugs has the plain fingerprint, and answers to its own name too.
        names = [problem.fingerprint]
        if problem.is_vague:
            names.append(digest(problem.cause, problem.odd_input))
        elif variant and variant.site:
            names.append(digest(variant.fingerprint))
        name, *aliases = (name for name in names if name not in self.by_id)
        return Finding(
            *(name, problem.kind, one_line(problem.error, 300), problem.trace, "", (), ()),
            log=problem.log,
            shown_on=shown_on,
            oracle=problem.oracle,
            aliases=tuple(aliases),
            kin=_kin_of(problem),
            odd_input=problem.odd_input,
            proof=problem.proof,
        )

    def _announce(self, finding: Finding) -> None:
        level = logging.INFO if finding.id in self._announced else logging.WARNING
        log.log(level, "Found %s: %s", finding.kind, finding.error)
        self._announced.add(finding.id)
        self._extensions.note(FindingMade(finding))


def _fits(finding: Finding, problem: Problem) -> bool:
    is_kin = bool(finding.kin) and finding.kin == _kin_of(problem)
    is_alike = is_kin or problem.fingerprint in finding.fingerprints
    # What fails on ordinary input is no other bug when it fails on a slip.
    return is_alike and finding.odd_input in ("", problem.odd_input)


def _kin_of(problem: Problem) -> str:
    group = problem.group or (problem.cause if problem.is_vague else ())
    return digest(group) if group else ""


def fault_among(problems: Sequence[Problem]) -> Problem | None:
    """Return the latest of the problems that stopped the app from working."""
    return next((problem for problem in reversed(problems) if problem.is_fault), None)


def result_of(problems: Sequence[Problem]) -> Result | None:
    if fault := fault_among(problems):
        return Result.ANR if fault.kind == Result.ANR else Result.CRASH
    return None
