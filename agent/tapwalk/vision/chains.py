"""Decides which lines belong together as one label."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from tapwalk.ui.geometry import Rect
from tapwalk.vision.engine import TextLine

_MOST_OPEN_CHAINS = 12


def chains(
    lines: Sequence[TextLine], follows: Callable[[Rect, Rect], bool]
) -> list[list[TextLine]]:
    """Return the runs of two or more lines in which each follows the one before."""
    found: list[list[TextLine]] = []
    for line in lines:
        recent = found[-_MOST_OPEN_CHAINS:]
        if chain := next((each for each in recent if follows(each[-1].bounds, line.bounds)), None):
            chain.append(line)
        else:
            found.append([line])
    return [chain for chain in found if len(chain) > 1]


def is_wrapped(first: Rect, second: Rect) -> bool:
    """Whether the second line is closer below the first than the next entry of a menu would be."""
    above = second._replace(top=second.top - second.height // 2, bottom=second.top + 1)
    return first.overlaps(above) and first.center.y < second.top


def is_beside(first: Rect, second: Rect) -> bool:
    """Whether the second box goes on along the same line, past an icon or a change of size."""
    gap = second.left - first.right
    return first.top <= second.center.y < first.bottom and -first.height < gap < 2 * first.height
