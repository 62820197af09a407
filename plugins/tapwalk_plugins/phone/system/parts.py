"""Small pieces that the system's own windows are made of."""

from __future__ import annotations

from collections.abc import Callable

from tapwalk_plugins.phone.screen.geometry import Rect
from tapwalk_plugins.phone.screen.ink import Align, Box, Icon, Ink, Words
from tapwalk_plugins.phone.screen.views import TAPS, View

SYSTEM_UI = "com.android.systemui"
WHITE = "#ffffff"
DARK = "#1f2328"
ACCENT = "#0b57d0"


def panel(rect: Rect, color: str, children: list[View], *, id: str = "", radius: int = 0) -> View:
    ink = [Ink(Box(radius), rect, color)]
    return View("android.widget.FrameLayout", rect, children, resource_id=id, ink=ink)


def caption(
    text: str, rect: Rect, size: int, color: str, *, id: str = "", align: Align = "left"
) -> View:
    ink = [Ink(Words(text, size, align=align), rect, color)]
    return View("android.widget.TextView", rect, text=text, resource_id=id, ink=ink)


def symbol(name: str, description: str, rect: Rect, color: str) -> View:
    ink = [Ink(Icon(name), rect, color)]
    return View("android.widget.ImageView", rect, description=description, ink=ink)


def pressable(view: View, act: Callable[[], object], class_name: str | None = None) -> View:
    view.class_name = class_name or view.class_name
    view.clickable = view.focusable = True
    view.label = view.text or view.description
    view.moves |= dict.fromkeys(TAPS, lambda _: act())
    return view
