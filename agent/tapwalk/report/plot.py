"""How a run went over time, as lines to draw."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from tapwalk.report.model import Report

_POINTS = 200
_LONGEST_GAP_S = 120  # between two actions. The rest of a longer one is a wait for a resume.


@dataclass(frozen=True)
class Plot:
    """One line over time. Positions are percentages of its width and height, from the top left."""

    title: str
    most: int
    seconds: float
    points: str
    findings: list[float]


def plots_of(report: Report, times: Sequence[float]) -> list[Plot]:
    """`times` holds when each action was sent."""
    gaps = (min(max(later - earlier, 0), _LONGEST_GAP_S) for earlier, later in pairwise(times))
    elapsed = list(accumulate(gaps, initial=0.0))
    if not (report.screens and elapsed[-1]):
        return []

    def places(actions: Iterable[int]) -> list[float]:
        numbers = (min(max(action, 1), len(elapsed)) for action in actions)
        return sorted(round(100 * elapsed[number - 1] / elapsed[-1], 2) for number in numbers)

    def plot(title: str, actions: Iterable[int]) -> Plot:
        events = places(actions)
        across = (100 * step / _POINTS for step in range(_POINTS + 1))
        line = ((x, 100 - 100 * bisect_right(events, x) / max(len(events), 1)) for x in across)
        findings = places(finding.actions[0] for finding in report.findings)
        points = " ".join(f"{x:g},{y:.1f}" for x, y in line)
        return Plot(title, len(events), elapsed[-1], points, findings)

    return [
        plot("Screens found", (screen.found_at for screen in report.screens.values())),
        plot("Elements tried", (item.action for item in report.items.values() if item.result)),
    ]
