"""Points and rectangles in screen pixels."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import product
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")

_MOST_FREE_PARTS = 32
_CELL_PX = 128
_MOST_CELLS = 64  # a larger rectangle is compared with every other
_EVERYWHERE: tuple[int, ...] = ()


class Point(NamedTuple):
    """A position in display pixels: `x` from the left edge, and `y` from the top."""

    x: int
    y: int


class Rect(NamedTuple):
    """A rectangle in display pixels, given by its `left`, `top`, `right` and `bottom` edges.

    The left and top edges are inside it, and the right and bottom edges are not.
    """

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def around(cls, parts: Iterable[Rect]) -> Rect:
        lefts, tops, rights, bottoms = zip(*parts, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def area(self) -> int:
        return max(self.width, 0) * max(self.height, 0)

    @property
    def center(self) -> Point:
        return Point((self.left + self.right) // 2, (self.top + self.bottom) // 2)

    def at(self, across: float, down: float) -> Point:
        """Return the point at these fractions of the width and the height."""
        return Point(self.left + int(self.width * across), self.top + int(self.height * down))

    def columns(self, start: float, end: float) -> Rect:
        """Return the part between these fractions of the width."""
        return self._replace(left=self.at(start, 0).x, right=self.at(end, 0).x)

    def moved(self, across: int, down: int) -> Rect:
        return Rect(self.left + across, self.top + down, self.right + across, self.bottom + down)

    def scaled(self, factor: float) -> Rect:
        return Rect(*(round(side * factor) for side in self))

    def contains(self, point: Point) -> bool:
        return self.left <= point.x < self.right and self.top <= point.y < self.bottom

    def overlaps(self, other: Rect) -> bool:
        return (
            self.left < other.right
            and other.left < self.right
            and self.top < other.bottom
            and other.top < self.bottom
        )

    def clip(self, other: Rect) -> Rect:
        return Rect(
            max(self.left, other.left),
            max(self.top, other.top),
            min(self.right, other.right),
            min(self.bottom, other.bottom),
        )

    def largest_free_part(self, covers: Iterable[Rect]) -> Rect | None:
        """Return the roomiest rectangle that is left once `covers` are cut out, if any is."""
        parts = [self] if self.area else []
        for cover in covers:
            parts = [piece for part in parts for piece in part.without(cover)]
            if len(parts) > _MOST_FREE_PARTS:
                parts = heapq.nlargest(_MOST_FREE_PARTS // 2, parts, key=_room_in)
        return max(parts, key=_room_in, default=None)

    def without(self, cover: Rect) -> list[Rect]:
        if not self.overlaps(cover):
            return [self]
        hole = self.clip(cover)
        pieces = (
            Rect(self.left, self.top, self.right, hole.top),
            Rect(self.left, hole.bottom, self.right, self.bottom),
            Rect(self.left, hole.top, hole.left, hole.bottom),
            Rect(hole.right, hole.top, self.right, hole.bottom),
        )
        return [piece for piece in pieces if piece.area]


def _room_in(part: Rect) -> tuple[int, int]:
    return min(part.width, part.height), part.area


class Grid(Generic[T]):
    """Things and their bounds, filed by place so that those near a rectangle are found quickly."""

    def __init__(self, bounds: Mapping[T, Rect]) -> None:
        self._entries = list(bounds.items())
        self._by_cell: defaultdict[tuple[int, ...], list[int]] = defaultdict(list)
        for number, (_, box) in enumerate(self._entries):
            for cell in _cells_of(box) or [_EVERYWHERE]:
                self._by_cell[cell].append(number)

    def overlapping(self, box: Rect) -> list[T]:
        """Return the things that overlap a rectangle, in the order in which they were given."""
        near = self._entries
        if cells := _cells_of(box):
            numbers = {n for cell in (*cells, _EVERYWHERE) for n in self._by_cell.get(cell, ())}
            near = [self._entries[number] for number in sorted(numbers)]
        return [thing for thing, other in near if other.overlaps(box)]


def _cells_of(box: Rect) -> list[tuple[int, ...]]:
    """Return the cells that a rectangle touches, or none if they are too many."""
    left, top, right, bottom = (side // _CELL_PX for side in box)
    columns, rows = range(left, max(left, right) + 1), range(top, max(top, bottom) + 1)
    return list(product(columns, rows)) if len(columns) * len(rows) <= _MOST_CELLS else []
