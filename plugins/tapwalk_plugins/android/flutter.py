"""Focuses a field of a Flutter app. Without the focus, it only pretends to take text."""

from __future__ import annotations

import time
from collections.abc import Callable

from tapwalk.api import Device, Node, Role, Snapshot, Surface

_WAIT_S = 3
_TAP_MS = 50


def needs_focus(field: Node) -> bool:
    """Whether this looks like an unfocused field of Flutter's.

    A real `android.view.View` has no children, so one above the field shows that a toolkit made the
    tree up. Compose and web pages do that too, but their fields take text without the focus.
    """
    above = [node.short_class for node in field.ancestors()]
    is_flutter = "View" in above and not {"ComposeView", "WebView"} & {*above}
    return field.role is Role.FIELD and is_flutter and not field.focused


def focus(device: Device, field: Node, shown: Snapshot) -> Node | None:
    """Tap a field of `shown`. Return it as the latest snapshot has it, or None if that failed."""
    point = Surface(shown, ignore_keyboard=True).point_on(field)
    if point is None:
        return None
    if any(window.root.bounds.contains(point) for window in shown.overlays):
        device.key("back")  # only the keyboard can be there, and this closes it
        if not _wait(device, lambda now: now.in_app and not now.has_keyboard):
            return None
    had_focus = any(node.focused for node in shown.nodes if node.role is Role.FIELD)
    device.gesture([point], _TAP_MS)

    def find(now: Snapshot) -> Node | None:
        # The keyboard can move the field, and the one that had the focus may not have lost it yet.
        for node in now.nodes:
            is_named_alike = bool(field.wording) and node.wording == field.wording
            is_same = not had_focus or is_named_alike or node.bounds.contains(point)
            if node.role is Role.FIELD and node.focused and is_same:
                return node
        return None

    focused = _wait(device, find)
    return find(focused) if focused else None


def _wait(device: Device, is_done: Callable[[Snapshot], object]) -> Snapshot | None:
    give_up_at = time.monotonic() + _WAIT_S
    while not is_done(now := device.snapshot()):
        if time.monotonic() >= give_up_at:
            return None
    return now
