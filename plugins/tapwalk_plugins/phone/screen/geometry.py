"""Rectangles and displays, in pixels."""

from __future__ import annotations

import re
from typing import NamedTuple

_BOUNDS = re.compile(r"\[(-?\d{1,10}),(-?\d{1,10})\]\[(-?\d{1,10}),(-?\d{1,10})\]")


class Rect(NamedTuple):
    """A rectangle in pixels. It includes its left and top edges, but not its right and bottom."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def parse(cls, bounds: str) -> Rect:
        """Read the `[l,t][r,b]` of a dump."""
        match = _BOUNDS.fullmatch(bounds)
        if not match:
            raise ValueError(f"bounds {bounds!r} are not of the form [left,top][right,bottom]")
        return cls(*map(int, match.groups()))

    def __str__(self) -> str:
        return f"[{self.left},{self.top}][{self.right},{self.bottom}]"

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def center(self) -> tuple[int, int]:
        return (self.left + self.right) // 2, (self.top + self.bottom) // 2

    @property
    def empty(self) -> bool:
        return self.width <= 0 or self.height <= 0

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x < self.right and self.top <= y < self.bottom

    def moved(self, dx: int, dy: int) -> Rect:
        return Rect(self.left + dx, self.top + dy, self.right + dx, self.bottom + dy)

    def inset(self, dx: int, dy: int = 0) -> Rect:
        return Rect(self.left + dx, self.top + dy, self.right - dx, self.bottom - dy)

    def trim(self, *, left: int = 0, top: int = 0, right: int = 0, bottom: int = 0) -> Rect:
        return Rect(self.left + left, self.top + top, self.right - right, self.bottom - bottom)

    def band(self, offset: int, height: int) -> Rect:
        """Return a full-width slice that starts `offset` below the top."""
        return self._replace(top=self.top + offset, bottom=self.top + offset + height)

    def strip(self, offset: int, width: int) -> Rect:
        """Return a full-height slice that starts `offset` from the left."""
        return self._replace(left=self.left + offset, right=self.left + offset + width)

    def middle(self, width: int, height: int) -> Rect:
        """Return a rectangle of this size with the same centre."""
        return self.strip((self.width - width) // 2, width).band(
            (self.height - height) // 2, height
        )

    def overlap(self, other: Rect) -> Rect:
        return Rect(
            max(self.left, other.left),
            max(self.top, other.top),
            min(self.right, other.right),
            min(self.bottom, other.bottom),
        )

    def clipped(self, window: Rect) -> Rect:
        """Clip to `window` as the dumper does. A rectangle wholly outside it is left unchanged."""
        inside = self.overlap(window)
        return self if inside.empty else inside


class Display(NamedTuple):
    """A display's size in its current orientation. `rotation` is in quarter turns."""

    width: int
    height: int
    rotation: int = 0

    @property
    def rect(self) -> Rect:
        return Rect(0, 0, self.width, self.height)

    @property
    def natural(self) -> Display:
        if self.rotation % 2:
            return Display(self.height, self.width)
        return Display(self.width, self.height)

    @property
    def density(self) -> int:
        """The dots per inch, chosen so that the short side is 411 dp, as on most phones."""
        return max(120, round(min(self.width, self.height) * 420 / 1080))

    def dp(self, length: float) -> int:
        return round(length * self.density / 160)
