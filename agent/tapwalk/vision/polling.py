"""Clicks something whenever it shows, until it has stopped showing."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")

_MOST_IDLE_CLICKS = 3


@dataclass(frozen=True, slots=True)
class ClickResult:
    """How many `clicks` were made, and whether the wait `timed_out`.

    It did not time out if it reached its limit of clicks, or if the clicks changed nothing.
    """

    clicks: int
    timed_out: bool


def keep_clicking(
    scan: Callable[[], tuple[object, T | None]],
    click: Callable[[T, int], bool],
    *,
    now: Callable[[], float],
    sleep: Callable[[float], None],
    timeout: float,
    interval: float,
    max_clicks: int,
) -> ClickResult:
    """The timeout counts from the last click. Three clicks that change nothing end it too.

    `scan` gives all that the screen shows, and what there is to click. `click` is told which
    click this is, and says whether it was made.
    """
    clicks = idle_clicks = 0
    clicked_on: object = None
    give_up_at = now() + timeout
    while clicks < max_clicks:
        showing, found = scan()
        idle_clicks = idle_clicks + 1 if showing == clicked_on else 0
        if idle_clicks == _MOST_IDLE_CLICKS:
            break
        clicked_on = None
        if found is not None and click(found, clicks + 1):
            clicks, clicked_on, give_up_at = clicks + 1, showing, now() + timeout
        elif now() >= give_up_at:
            return ClickResult(clicks, timed_out=True)
        if clicks < max_clicks:
            sleep(max(min(interval, give_up_at - now()), 0))
    return ClickResult(clicks, timed_out=False)
