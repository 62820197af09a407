"""The notification shade. Its one window also shows heads-up notifications and the lock screen."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from tapwalk_plugins.phone.screen.geometry import Display, Rect
from tapwalk_plugins.phone.screen.ink import Box, Ink
from tapwalk_plugins.phone.screen.views import View, Window
from tapwalk_plugins.phone.system.parts import DARK, SYSTEM_UI, WHITE, caption, panel, pressable

if TYPE_CHECKING:
    from tapwalk_plugins.phone.system.phone import Phone

_IDS = f"{SYSTEM_UI}:id/"
RADIOS = {"Wi-Fi": "wifi_on", "Bluetooth": "bluetooth_on", "Airplane mode": "airplane_mode_on"}


def open_shade(phone: Phone, display: Display, close: Callable[[], object]) -> Window:
    dp = display.dp
    tiles = []
    for row, (name, key) in enumerate(RADIOS.items()):
        on = phone.settings["global"].get(key) == "1"
        slot = display.rect.inset(dp(16)).band(dp(48 + 72 * row), dp(64))
        tile = caption(name, slot, dp(16), DARK if on else WHITE, align="center")
        tile.ink.insert(0, Ink(Box(dp(24)), slot, "#a8c7fa" if on else "#3a3f47"))
        tile.checkable, tile.checked = True, on
        flip = partial(phone.put_setting, "global", key, "0" if on else "1")
        tiles.append(pressable(tile, flip, "android.widget.Switch"))
    content = panel(display.rect, DARK, tiles, id=_IDS + "notification_panel")
    content.moves["scroll_down"] = lambda _: close()
    return _window(display, display.rect, content)


def heads_up(display: Display) -> Window:
    """Return a notification at the top of the display. A dump gives its window the same bounds.

    It swallows taps, as Android's does when it has only just appeared.
    """
    dp = display.dp
    rect = display.rect.inset(dp(16)).band(0, dp(145))
    card = rect.trim(top=dp(32))
    inner = card.inset(dp(16))
    texts = [
        caption("Sam", inner.band(dp(16), dp(28)), dp(16), DARK, id="android:id/title"),
        caption("Lunch at one?", inner.band(dp(48), dp(28)), dp(14), DARK, id="android:id/text"),
    ]
    row = panel(card, "#e4ecfb", texts, id=_IDS + "expandableNotificationRow", radius=dp(28))
    stack = View(
        "android.view.ViewGroup",
        rect,
        [pressable(row, lambda: None)],
        resource_id=_IDS + "notification_stack_scroller",
    )
    return _window(display, rect, stack)


def _window(display: Display, rect: Rect, content: View) -> Window:
    # The lock screen's empty frames are in the window whatever it shows.
    frames = [
        View("android.widget.FrameLayout", rect, resource_id=_IDS + name)
        for name in ("keyguard_root_view", "keyguard_message_area_container")
    ]
    root = View("android.widget.FrameLayout", rect, [*frames, content])
    return Window(SYSTEM_UI, display, [root], title="NotificationShade", system="status")
