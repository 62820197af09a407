"""How fast a finger is moving when it lifts, and how far that flings a list."""

from __future__ import annotations

import math
from collections.abc import Sequence

from tapwalk_plugins.phone.screen.geometry import Display

_HORIZON_MS = 100  # VelocityTracker ignores older samples
_SLOWEST_FLING_DP, _FASTEST_FLING_DP = 50, 8000  # a second, as in ViewConfiguration
# The constants of OverScroller.
_FRICTION = 0.015
_INFLEXION = 0.35
_DECELERATION_RATE = math.log(0.78) / math.log(0.9)
_GRAVITY_IN_INCHES = 9.80665 * 39.37 * 0.84


def speed_at_lift(path: Sequence[tuple[int, int]], ms: float) -> float:
    """Return the pixels a second at the end of a path whose segments all take the same time."""
    segments = len(path) - 1
    if segments < 1 or ms <= 0:
        return 0
    window = min(_HORIZON_MS, ms)
    index, share = divmod(segments * (1 - window / ms), 1)
    before, after = path[int(index)], path[int(index) + 1]
    then = [a + (b - a) * share for a, b in zip(before, after, strict=True)]
    return math.dist(then, path[-1]) / window * 1000


def fling_distance(speed: float, display: Display) -> int:
    """Return how many pixels a list goes on for after the finger has left it at this speed."""
    if speed < display.dp(_SLOWEST_FLING_DP):
        return 0
    braking = _FRICTION * _GRAVITY_IN_INCHES * display.density
    ratio = _INFLEXION * min(speed, display.dp(_FASTEST_FLING_DP)) / braking
    return round(braking * math.pow(ratio, _DECELERATION_RATE / (_DECELERATION_RATE - 1)))
