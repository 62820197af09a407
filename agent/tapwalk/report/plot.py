"""How a run went over time, as lines to draw."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Iterable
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


def plots_of(report: Report, times: Iterable[float]) -> list[Plot]:
    """`times` holds when each action was sent."""
    gaps = (min(max(later - earlier, 0), _LONGEST_GAP_S) for earlier, later in pairwise(times))
    elapsed = array("d", accumulate(gaps, initial=0.0))
    if not (report.screens and elapsed[-1]):
        return []

    def place(action: int) -> float:
        return round(100 * elapsed[min(max(action, 1), len(elapsed)) - 1] / elapsed[-1], 2)

    def plot(title: str, actions: Iterable[int]) -> Plot:
        events = Counter(map(place, actions))
        total = events.total()
        across = (100 * step / _POINTS for step in range(_POINTS + 1))
        so_far = ((x, sum(count for at, count in events.items() if at <= x)) for x in across)
        line = ((x, 100 - 100 * count / max(total, 1)) for x, count in so_far)
        findings = sorted(place(finding.actions[0]) for finding in report.findings)
        points = " ".join(f"{x:g},{y:.1f}" for x, y in line)
        return Plot(title, total, elapsed[-1], points, findings)

    return [
        plot("Screens found", (screen.found_at for screen in report.screens.values())),
        plot("Elements tried", report.items.column("action", "result != ''")),
    ]
