"""What kept a run from covering more, and the setting that lifts each thing."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass

from tapwalk.drive.analysis import GUARDED
from tapwalk.drive.guard.builtin import STRICT
from tapwalk.explore.state.run_state import TRIED_AGAIN
from tapwalk.explore.work.earlier_run import LOGIN_WALLS, TRAP
from tapwalk.explore.work.links import SAME_LINK
from tapwalk.report.model import Report
from tapwalk.store.records import Item, Status

_NAMED_SETTING = re.compile(r"(.*) \((\w+\.\w+|--[\w-]+)\)")


@dataclass(frozen=True)
class CoverageGap:
    what: str
    remedy: str  # a setting, an option or a command, if any would help
    items: list[Item]


def coverage_gaps(report: Report) -> list[CoverageGap]:
    groups = defaultdict(list)
    for item in report.items.values():
        # These were tried, here or elsewhere.
        is_covered = (
            item.reason in ("", TRIED_AGAIN, SAME_LINK) or "left to the flow" in item.reason
        )
        if item.status is Status.PENDING:
            groups["not tried yet", "tapwalk resume"].append(item)
        elif not is_covered:
            groups[_kind_of(item.reason)].append(item)
    found = [CoverageGap(what, remedy, items) for (what, remedy), items in groups.items()]
    return sorted(found, key=lambda gap: (not gap.remedy, -len(gap.items)))


def _kind_of(reason: str) -> tuple[str, str]:
    if reason in LOGIN_WALLS:
        return "a login wall", "--before FLOW"
    if reason.startswith(GUARDED + STRICT):
        return "forms and switches, in strict mode", "guard.mode"
    if reason.startswith(f"{GUARDED}your rule"):
        return "guarded by your own rules", "[[guard.deny]]"
    if reason.startswith(TRAP):
        return "traps of the earlier run", "[[guard.allow]]"
    if reason.startswith(GUARDED):
        return reason.partition(":")[0].replace(",", ":", 1), "[[guard.allow]]"
    named = _NAMED_SETTING.fullmatch(reason)
    return (named[1], named[2]) if named else (reason, "")
