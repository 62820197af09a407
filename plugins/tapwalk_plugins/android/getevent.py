"""Parses the output of `getevent`: the ranges of touch panels, and touch and key events.

The output may come with or without labels (`-l`) and times (`-t`).
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_EVENT = re.compile(
    r"(?:\[\s*(?P<time>\d+\.\d+)\] )?(?:(?P<device>/dev/input/\w+): )?"
    r"(?P<type>EV_\w+|[0-9a-f]{4}) +(?P<code>\w+) +(?P<value>[0-9a-f]{8}|DOWN|UP|REPEAT)\b"
)
_DEVICE = re.compile(r"^add device \d+: (\S+)", re.MULTILINE)
_RANGE = r"\b(?:{})\s*: value -?\d+, min (-?\d+), max (\d+)"
# From linux/input-event-codes.h.
_NAMES = {
    ("0000", "0000"): "SYN_REPORT",
    ("0000", "0002"): "SYN_MT_REPORT",
    ("0001", "009e"): "KEY_BACK",
    ("0001", "014a"): "BTN_TOUCH",
    ("0003", "002f"): "ABS_MT_SLOT",
    ("0003", "0035"): "ABS_MT_POSITION_X",
    ("0003", "0036"): "ABS_MT_POSITION_Y",
    ("0003", "0039"): "ABS_MT_TRACKING_ID",
}
_LIFTED = 0xFFFFFFFF

Raw = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Panel:
    """A touch screen's input device, and the range of its raw coordinates."""

    device: str
    x: tuple[int, int]  # minimum and maximum
    y: tuple[int, int]

    def share(self, point: Raw) -> tuple[float, float]:
        """Return how far across and down the panel a point is, each from 0 to 1."""
        across, down = (
            (value - least) / (most - least + 1)
            for value, (least, most) in zip(point, (self.x, self.y), strict=True)
        )
        return across, down


@dataclass(frozen=True, slots=True)
class Landing:
    """The moment when the first finger of a touch comes down."""

    time: float  # by the kernel's clock


@dataclass(frozen=True, slots=True)
class Stroke:
    """A whole touch, from the first finger down to the last finger up.

    `start` and `end` are positions of the first finger.
    """

    device: str
    start: Raw | None  # None if no position was reported, as for a finger that was already down
    end: Raw | None
    seconds: float
    fingers: int


@dataclass(frozen=True, slots=True)
class KeyPress:
    name: str


def panels_in(listing: str) -> list[Panel]:
    """Return the touch screens listed in the output of `getevent -p` or `-lp`."""
    _, *parts = _DEVICE.split(listing)
    panels = []
    for device, text in zip(parts[::2], parts[1::2], strict=True):
        x, y = (
            re.search(_RANGE.format(axis), text)
            for axis in ("ABS_MT_POSITION_X|0035", "ABS_MT_POSITION_Y|0036")
        )
        if x and y and int(x[1]) < int(x[2]) and int(y[1]) < int(y[2]):
            panels.append(Panel(device, (int(x[1]), int(x[2])), (int(y[1]), int(y[2]))))
    return panels


@dataclass
class _Surface:
    """The touch state of one input device.

    Linux has two multi-touch protocols. Protocol B keeps a slot for each finger, and protocol A
    lists all fingers in each frame.
    """

    slot: int = 0
    places: dict[int, dict[str, int]] = field(default_factory=dict)  # an unchanged axis is not sent
    down: set[int] = field(default_factory=set)
    listed: list[Raw] | None = None  # under protocol A, the fingers of this frame
    has_news: bool = False
    path: list[Raw] = field(default_factory=list)
    first: int = 0
    since: float | None = None
    fingers: int = 0

    def place(self, slot: int) -> Raw | None:
        axes = self.places.get(slot, {})
        return (axes["X"], axes["Y"]) if len(axes) == 2 else None


class EventReader:
    """Turns the running output of `getevent` into landings, strokes and key presses."""

    def __init__(self) -> None:
        self._rest = ""
        self._surfaces: dict[str, _Surface] = {}

    def feed(self, text: str) -> Iterator[Landing | Stroke | KeyPress]:
        """Parse the next piece of output and yield its events. A piece may end in mid-line."""
        *lines, self._rest = (self._rest + text).split("\n")
        for event in filter(None, (_EVENT.match(line.strip()) for line in lines)):
            code = _NAMES.get((event["type"], event["code"]), event["code"])
            word = event["value"]
            value = int(word, 16) if len(word) == 8 else {"UP": 0, "DOWN": 1, "REPEAT": 2}[word]
            device = event["device"] or ""
            surface = self._surfaces.setdefault(device, _Surface())
            if code == "SYN_REPORT":
                yield from _end_frame(surface, device, float(event["time"] or 0))
            elif code.startswith("KEY_") and value == 0:
                yield KeyPress(code.removeprefix("KEY_").lower())
            else:
                _apply(surface, code, value)


def _apply(surface: _Surface, code: str, value: int) -> None:
    if code == "ABS_MT_SLOT":
        surface.slot = value
    elif code == "ABS_MT_TRACKING_ID":
        (surface.down.discard if value == _LIFTED else surface.down.add)(surface.slot)
    elif code in ("ABS_MT_POSITION_X", "ABS_MT_POSITION_Y"):
        surface.places.setdefault(surface.slot, {})[code[-1]] = value
        surface.has_news = True
    elif code == "SYN_MT_REPORT":
        place = surface.place(surface.slot) if surface.has_news else None
        surface.listed = [*(surface.listed or []), *([place] if place else [])]
        surface.has_news = False
    elif code == "BTN_TOUCH" and value == 0:
        surface.down.clear()
        surface.listed = None if surface.listed is None else []


def _end_frame(surface: _Surface, device: str, time: float) -> Iterator[Landing | Stroke]:
    if surface.listed is None:
        if surface.since is None and surface.down:
            surface.first = min(surface.down)
        count = len(surface.down)
        place = surface.place(surface.first) if surface.first in surface.down else None
    else:
        count, place = len(surface.listed), next(iter(surface.listed), None)
        surface.listed = []
    if count and surface.since is None:
        surface.since = time
        yield Landing(time)
    surface.fingers = max(surface.fingers, count)
    if place:
        surface.path[1:] = [place]
    if not count and surface.since is not None:
        start, end = (surface.path[0], surface.path[-1]) if surface.path else (None, None)
        yield Stroke(device, start, end, time - surface.since, surface.fingers)
        surface.path, surface.since, surface.fingers = [], None, 0
