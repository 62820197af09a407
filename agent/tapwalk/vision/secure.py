"""Recognises the screenshot of a window that Android keeps out of screenshots."""

from __future__ import annotations

from PIL.Image import Image

from tapwalk.ui.geometry import Rect

_DARKEST_INK = 12
_SYSTEM_BAR = 0.07  # of the height


def is_blacked_out(grey: Image, area: Rect | None = None) -> bool:
    """Android blacks out a secure window, but not the bars above and below it."""
    bar = int(grey.height * _SYSTEM_BAR)
    inside = Rect(0, bar, grey.width, grey.height - bar)
    inside = inside.clip(area) if area else inside
    is_empty = inside.width <= 0 or inside.height <= 0
    return not is_empty and not any(grey.crop(inside).histogram()[_DARKEST_INK:])
