"""What a view looks like, as plain data. Only a screenshot turns it into pixels."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from tapwalk_plugins.phone.screen.geometry import Rect

LINE_SPACING = 1.35

Align = Literal["left", "center"]


@dataclass(frozen=True)
class Box:
    """A filled rectangle, or its outline when it has a `stroke`."""

    radius: int = 0
    stroke: int = 0


@dataclass(frozen=True)
class Shadow:
    radius: int
    blur: int


@dataclass(frozen=True)
class Words:
    """Text, wrapped to its rectangle and centred in its height."""

    text: str
    size: int
    bold: bool = False
    align: Align = "left"


@dataclass(frozen=True)
class Icon:
    name: str


Shape = Box | Shadow | Words | Icon


@dataclass(frozen=True)
class Ink:
    """One shape to draw, with its position, colour, opacity and clipping rectangle."""

    shape: Shape
    rect: Rect
    color: str
    opacity: float = 1.0
    clip: Rect | None = None

    def lowered(self, dy: int) -> Ink:
        return replace(self, rect=self.rect.moved(0, dy), clip=self.clip and self.clip.moved(0, dy))


def wrap(text: str, width: int, measure: Callable[[str], float]) -> list[str]:
    lines = []
    for paragraph in text.splitlines():
        line, *rest = paragraph.split(" ")
        for word in rest:
            if measure(f"{line} {word}") <= width:
                line = f"{line} {word}"
            else:
                lines.append(line)
                line = word
        lines.append(line)
    return lines
