"""Points and rectangles in screen pixels."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple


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
        return max(parts, key=lambda part: (min(part.width, part.height), part.area), default=None)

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
