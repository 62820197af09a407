"""What a touch meets while a change is still being drawn, with the clock held still."""

import time

import pytest

from tapwalk_plugins.phone.screen.geometry import Display, Rect
from tapwalk_plugins.phone.screen.views import Touch, View, Window
from tapwalk_plugins.phone.system.desktop import SLIDE_SECONDS, Transition

ROWS = [View("Button", Rect(0, top, 1080, top + 200), clickable=True) for top in (200, 400, 600)]
WINDOW = Window("org.example", Display(1080, 2400), [View("Frame", Rect(0, 0, 1080, 2400), ROWS)])


@pytest.mark.parametrize(
    ("now", "partial", "ordinal"),
    [(-1, False, None), (0, False, 2), (0, True, None), (SLIDE_SECONDS, True, 3)],
    ids=["spinner", "shifted", "partial", "at rest"],
)
def test_a_touch_lands_on_what_is_there_at_that_moment(monkeypatch, now, partial, ordinal):
    monkeypatch.setattr(time, "monotonic", lambda: now)
    shown = Transition(slide_from=0, distance_dp=80, partial=partial).show(WINDOW)
    view = shown.target(Touch("tap", 500, 700)).view
    assert (view and view.ordinal) == ordinal
