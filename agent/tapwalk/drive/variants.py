"""Tells apart the faults that share a fingerprint, such as two crashes in one method."""

from __future__ import annotations

import re

from tapwalk.device.protocol import Problem
from tapwalk.store.records import Finding, Variant
from tapwalk.ui.text import digest, one_line, without_numbers

_DATA = re.compile(r'"[^"]*"|\b\w+://\S+|@\w+|(?<![\w-])[\w-]*\d[\w-]*')
_TRAITS_OF_ONE_BUG = 2


def variant_of(problem: Problem, trigger: str) -> Variant | None:
    """Describe one occurrence. Other problems than faults have all that in their fingerprint."""
    if not problem.is_fault or problem.is_vague:
        return None
    error, trigger = one_line(problem.error, 300), one_line(without_numbers(trigger))
    gist = digest(_DATA.sub("", error).split())
    fingerprint = f"{problem.fingerprint}.{digest(gist, trigger)[:6]}"
    return Variant(fingerprint, error, gist, trigger, problem.site and digest(problem.site))


def likeness(finding: Finding, seen: Variant | None) -> int:
    """Count how many of site, message and trigger an occurrence shares with an earlier one."""
    if not (seen and seen.site and finding.variants):
        return _TRAITS_OF_ONE_BUG  # there is only the fingerprint to go by
    return max(
        (each.site == seen.site) + (each.gist == seen.gist) + (each.trigger == seen.trigger)
        for each in finding.variants
    )


def is_other_bug(finding: Finding, seen: Variant | None) -> bool:
    """One difference is not enough: a message can hold data, and two buttons can share code."""
    return likeness(finding, seen) < _TRAITS_OF_ONE_BUG
