"""Where the tree's nodes and edges lie in the drawing of the map, and what its captions say."""

from __future__ import annotations

from collections.abc import Collection
from textwrap import wrap
from unicodedata import east_asian_width

from tapwalk.report.tree import Branch
from tapwalk.ui.geometry import Point

_PHONE_NODE, _WIDE_NODE = (92, 116), (108, 72)
_CAPTION = 36
_GAP, _ROOM_FOR_EDGES = 18, 40
_LAPTOP = (1300, 720)
_PIXELS_PER_LETTER = 7
_FILLER = "\0"  # follows each character that is two letters wide


class Drawing:
    """Places the screens of the map's tree on a grid, running down or across as fits best."""

    def __init__(self, branches: Collection[Branch], *, is_wide: bool) -> None:
        self.width, self.height = width, height = _WIDE_NODE if is_wide else _PHONE_NODE
        self._branches = branches
        columns = 1 + max((branch.column for branch in branches), default=0)
        levels = 1 + max((branch.level for branch in branches), default=0)
        downward = (width + _GAP, height + _CAPTION + _ROOM_FOR_EDGES * (1.5 if is_wide else 1))
        sideways = (width + _GAP + _ROOM_FOR_EDGES, height + _CAPTION + _GAP / 2)
        # A deep and narrow tree is seen better from left to right.
        self.is_sideways = _scale(levels, columns, sideways) > 1.15 * _scale(
            columns, levels, downward
        )
        self._cell = sideways if self.is_sideways else downward

    def place(self, branch: Branch) -> Point:
        across, down = (
            (branch.level, branch.column) if self.is_sideways else (branch.column, branch.level)
        )
        return Point(round(across * self._cell[0]), round(down * self._cell[1]))

    @property
    def edges(self) -> str:
        """All the edges, as one SVG path."""
        pairs = ((branch.parent, branch) for branch in self._branches if branch.parent)
        return "".join(self._edge(self.place(parent), self.place(child)) for parent, child in pairs)

    def _edge(self, start: Point, end: Point) -> str:
        if self.is_sideways:
            x, y, to_y = start.x + self.width, start.y + self.height // 2, end.y + self.height // 2
            return f"M{x} {y}C{end.x - 8} {y} {x + 8} {to_y} {end.x} {to_y}"
        x, y, to_x = (
            start.x + self.width // 2,
            start.y + self.height + _CAPTION,
            end.x + self.width // 2,
        )
        return f"M{x} {y}C{x} {end.y - 4} {to_x} {y + 4} {to_x} {end.y}"

    def caption(self, name: str) -> list[str]:
        """Fit a screen's name into two lines, dropping what the picture and the parent show."""
        name = "".join(c + _FILLER if east_asian_width(c) == "W" else c for c in name)
        letters = (self.width + _GAP // 2) // _PIXELS_PER_LETTER
        lines = wrap(name.removeprefix("Dialog: "), letters)
        if lines[2:] and " › " in name:
            lines = wrap(name.rpartition(" › ")[2], letters)
        if lines[2:]:
            lines[1:] = [" ".join(lines[1:])[: letters - 1] + "…"]
        return [line.replace(_FILLER, "") for line in lines]


def _scale(across: float, down: float, cell: tuple[float, float]) -> float:
    return min(_LAPTOP[0] / (across * cell[0]), _LAPTOP[1] / (down * cell[1]), 1)
