"""Tells apart the faults that share a fingerprint, such as two crashes in one method."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from tapwalk.device.protocol import Problem
from tapwalk.store.records import Finding, Variant
from tapwalk.ui.action import Verb
from tapwalk.ui.text import digest, one_line, without_numbers

# A quoted text is data, unless it is a name from the code, such as "card.number" or "cardNumber".
_DATA = re.compile(
    r'"(?![a-z]+(?:[._A-Z][a-z]*)+")[^"]*"|\b\w+://\S+|@\w+|(?<![\w-])[\w-]*\d[\w-]*'
)
_TRAVEL = (Verb.LAUNCH, Verb.OPEN, Verb.BACK, Verb.FORWARD, Verb.RELOAD, Verb.STOP, Verb.WAKE)
_TRAITS_OF_ONE_BUG = 2
_MOST_VARIANTS = 100


class Trigger(NamedTuple):
    """What set a fault off: its `name` for people, and a `key` that other runs will have too."""

    name: str = "opening the screen"
    key: str = ""  # how a screen is travelled to varies from run to run


def trigger_of(verb: Verb, label: str, stable_id: str, screen: str, *, is_row: bool) -> Trigger:
    if verb in _TRAVEL:
        return Trigger()
    name = "a row of a list" if is_row else f'"{one_line(label)}"' if label else verb.spoken
    control = stable_id if stable_id.startswith("res:") else name  # a label can hold data
    return Trigger(
        f"{name} on {screen}" if screen else name, digest(*map(without_numbers, (control, screen)))
    )


def variant_of(problem: Problem, trigger: Trigger, seen: Iterable[Variant] = ()) -> Variant | None:
    """Describe one occurrence. Other problems than faults have all that in their fingerprint.

    `seen` are the run's variants so far. One that differs only in its site gets another number.
    """
    if not problem.is_fault or problem.is_vague:
        return None
    error, site = one_line(problem.error, 300), problem.site and digest(problem.site)
    gist = digest(_DATA.sub("", error).split())
    marks = (problem.fingerprint, gist, trigger.key)
    sites = [v.site for v in seen if (v.plain_fingerprint, v.gist, v.trigger_key) == marks]
    number = [*sites, site].index(site)
    fingerprint = f"{problem.fingerprint}.{digest(gist, trigger.key, number)[:6]}"
    return Variant(fingerprint, error, gist, trigger.name, trigger.key, site)


def with_variant(variants: tuple[Variant, ...], new: Variant) -> tuple[Variant, ...]:
    """Add a variant if it is new. Travel counts only for a message that no control has caused."""
    alike = [each for each in variants if (each.gist, each.site) == (new.gist, new.site)]
    is_seen = any(each.fingerprint == new.fingerprint for each in variants)
    if is_seen or (alike and not new.trigger_key) or len(variants) >= _MOST_VARIANTS:
        return variants
    return (*(each for each in variants if each.trigger_key or each not in alike), new)


def likeness(finding: Finding, seen: Variant | None) -> int:
    """Count how many of site, message and trigger an occurrence shares with an earlier one."""
    if not (seen and seen.site and finding.variants):
        return _TRAITS_OF_ONE_BUG  # there is only the fingerprint to go by
    return max(
        (v.site == seen.site) + (v.gist == seen.gist) + (v.trigger_key == seen.trigger_key)
        for v in finding.variants
    )


def is_other_bug(finding: Finding, seen: Variant | None) -> bool:
    """One difference is not enough: a message can hold data, and two buttons can share code."""
    return likeness(finding, seen) < _TRAITS_OF_ONE_BUG
