"""What kept a run from covering more, and the setting that would change each thing."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from tapwalk.report.model import Report
from tapwalk.store.reasons import Reason, kind_of, split_setting
from tapwalk.store.records import Item, Status

_REMEDIES = {
    Reason.LOGIN_WALL: ("a login wall", "--before FLOW"),
    Reason.STRICT: ("forms and switches, in strict mode", "guard.mode"),
    Reason.EXISTING_DATA: ("data that was there before the run", 'guard.mode = "disposable"'),
    Reason.USER_RULE: ("guarded by your own rules", "[[guard.deny]]"),
    Reason.EARLIER_TRAP: ("traps of the earlier run", "a new run"),
}


@dataclass(frozen=True)
class CoverageGap:
    """The items that were left untried for one reason."""

    what: str
    remedy: str  # a setting, an option or a command, if any would help
    items: list[Item]


def coverage_gaps(report: Report) -> list[CoverageGap]:
    groups = defaultdict(list)
    for item in report.items.values():
        if item.status is Status.PENDING:
            groups["not tried yet", "tapwalk resume"].append(item)
        elif item.reason and not kind_of(item.reason) & (Reason.RETRIED | Reason.TRIED_ELSEWHERE):
            groups[_heading_and_remedy(item.reason)].append(item)
    found = [CoverageGap(what, remedy, items) for (what, remedy), items in groups.items()]
    return sorted(found, key=lambda gap: (not gap.remedy, -len(gap.items)))


def _heading_and_remedy(reason: str) -> tuple[str, str]:
    kind = kind_of(reason)
    for each, both in _REMEDIES.items():
        if each in kind:
            return both
    if Reason.GUARDED in kind:
        return reason.partition(":")[0].replace(",", ":", 1), "[[guard.allow]]"
    return split_setting(reason)
