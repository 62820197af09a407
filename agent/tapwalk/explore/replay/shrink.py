"""Looks for a short flow that reproduces a finding. It sees the device only through `Replays`."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Protocol

from tapwalk.explore.map.flow_builder import LONGEST_HISTORY, FlowBuilder, FlowDraft, Switches
from tapwalk.explore.map.routes import Commits
from tapwalk.store.records import ActionRecord, Finding


class OutOfActions(Exception):
    """The replays of one finding have used up their allowance of actions."""


@dataclass(frozen=True, slots=True)
class ReplayResult:
    """Whether one replay showed the finding and, if it did not, what happened."""

    is_reproduced: bool
    why_not: str = ""


class Replays(Protocol):
    """What shrinking needs of a device. Both methods can raise `OutOfActions`."""

    def reproduces(self, finding: Finding, draft: FlowDraft, sets: Switches) -> ReplayResult:
        """Play a draft from a fresh launch. `sets` names the switches that it leaves changed."""

    def restore_switches(self, keeping: Switches) -> None:
        """Put every changed switch back as the run found it, except for these."""


def shrink(finding: Finding, builder: FlowBuilder, replays: Replays, commits: Commits) -> Finding:
    """Return the finding with the best flow that reproduced it, or with why none did."""
    search = _Search(finding, builder, replays)
    try:
        route, last = builder.shortest(finding)
        is_enough = search.holds(route, "by the shortest route", {})
        if not is_enough and last and not search.with_switches(route, last):
            search.with_history(route, last, commits)
    except OutOfActions as error:
        search.note_failure(str(error))
    return search.finding


@dataclass
class _Search:
    """The passes of `shrink`. `finding` always holds the best result so far."""

    finding: Finding
    builder: FlowBuilder
    replays: Replays

    def holds(self, draft: FlowDraft, how: str, sets: Switches) -> bool:
        """Replay a draft, and keep it if it reproduces the finding."""
        result = self.replays.reproduces(self.finding, draft, sets)
        if result.is_reproduced:
            found = self.builder.with_draft(self.finding, draft)
            self.finding = replace(found, reproduced=True, replay=f"reproduced {how}")
        else:
            self.note_failure(result.why_not)
        return result.is_reproduced

    def note_failure(self, why: str) -> None:
        if not self.finding.reproduced:
            self.finding = replace(self.finding, reproduced=False, replay=f"not reproduced: {why}")

    def with_switches(self, route: FlowDraft, last: ActionRecord) -> bool:
        """Set the switches that the run had changed, and halve them while a half is enough."""

        def holds_with(switches: Switches) -> bool:
            draft = self.builder.setting(switches, route)
            return self.holds(draft, "once switches were set", switches)

        needed = self.builder.switches(up_to=last)
        if not (needed and holds_with(needed)):
            return False
        while middle := len(needed) // 2:
            both = list(needed.items())
            for needed in map(dict, (both[middle:], both[:middle])):
                self.replays.restore_switches(keeping=needed)
                if holds_with(needed):
                    break
            else:
                break
        return True

    def with_history(self, route: FlowDraft, last: ActionRecord, commits: Commits) -> None:
        """Replay more and more of what the run really did before the finding."""
        builder, tried = self.builder, [route]
        recent = min(map(builder.history, builder.occurrences(self.finding)), key=len)
        whole = builder.history(last, launches=LONGEST_HISTORY)
        for draft in (builder.without_idle_loops(recent, commits), recent, whole):
            how = "by a longer history, as the shortest route did not"
            if draft not in tried and self.holds(draft, how, {}):
                return
            tried.append(draft)
