"""The system's standard windows: the launcher, status bar, edge panel and keyboard."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from tapwalk_plugins.phone.screen.geometry import Display
from tapwalk_plugins.phone.screen.ink import Box, Icon, Ink, Words
from tapwalk_plugins.phone.screen.views import View, Window
from tapwalk_plugins.phone.system.parts import (
    ACCENT,
    DARK,
    SYSTEM_UI,
    WHITE,
    caption,
    panel,
    pressable,
    symbol,
)

if TYPE_CHECKING:
    from tapwalk_plugins.phone.system.phone import Phone

STATUS_BAR_DP = 24
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm", ", .")


def launcher(phone: Phone) -> Window:
    manifest, package = phone.app.manifest, phone.maker.launcher
    display, dp = manifest.display, manifest.display.dp
    icons = []
    if phone.app.installed_at:
        slot = display.rect.band(dp(96), dp(96)).strip(dp(16), dp(104))
        icon = caption(manifest.label, slot.band(dp(68), dp(24)), dp(13), WHITE, align="center")
        disc = slot.band(dp(6), dp(56)).middle(dp(56), dp(56))
        icon.bounds, icon.description = slot, manifest.label
        icon.ink += [
            Ink(Box(dp(28)), disc, WHITE),
            Ink(Words(manifest.label[:1].upper(), dp(26), True, "center"), disc, ACCENT),
        ]
        icons.append(pressable(icon, phone.app.launch))
    workspace = panel(display.rect, "#27405c", icons, id=f"{package}:id/workspace")
    root = View("android.widget.FrameLayout", display.rect, [workspace])
    return Window(package, display, [root], activity=f"{package}/.Launcher")


def status_bar(display: Display, height: int, time: str, pull: Callable[[], object]) -> Window:
    dp = display.dp
    rect = display.rect.band(0, height)
    views = [caption(time, rect.strip(dp(16), dp(72)), dp(13), WHITE, id=f"{SYSTEM_UI}:id/clock")]
    for name, description, offset in (
        ("wifi", "Wifi signal full.", 54),
        ("battery", "Battery 100 percent.", 32),
    ):
        slot = rect.strip(rect.width - dp(offset), dp(16)).middle(dp(16), dp(16))
        views.append(symbol(name, description, slot, WHITE))
    bar = View("android.widget.FrameLayout", rect, views, resource_id=f"{SYSTEM_UI}:id/status_bar")
    root = View("android.widget.FrameLayout", rect, [bar], moves={"scroll_up": lambda _: pull()})
    return Window(SYSTEM_UI, display, [root], system="status")


def edge_panel(package: str, display: Display) -> Window:
    dp = display.dp
    rect = display.rect.strip(display.width - dp(6), dp(6)).band(display.height // 4, dp(96))
    handle = panel(rect, "#c4c7cc", [], id=f"{package}:id/trigger_layout")
    handle.description = "Edge panels"
    return Window(package, display, [handle], system="status")


def keyboard(package: str, display: Display, press: Callable[[str], object]) -> Window:
    dp = display.dp
    height = min(dp(280), display.height * 2 // 5)
    rect = display.rect.band(display.height - height, height)
    pitch, unit = (height - dp(24)) // len(_KEY_ROWS), rect.width // 10
    keys = []
    for row, letters in enumerate(_KEY_ROWS):
        widths = [unit * 5 if letter == " " else unit for letter in letters]
        left = (rect.width - sum(widths)) // 2
        for letter, width in zip(letters, widths, strict=True):
            slot = rect.band(dp(8) + row * pitch, pitch).strip(left, width)
            left += width
            ink = [
                Ink(Box(dp(6)), slot.inset(dp(3), dp(5)), WHITE),
                Ink(Words(letter, dp(20), align="center"), slot, DARK),
            ]
            key = View("android.view.View", slot, description=letter.strip() or "Space", ink=ink)
            keys.append(pressable(key, partial(press, letter)))
    board = panel(rect, "#e6e9ee", keys, id=f"{package}:id/keyboard_view")
    root = View("android.widget.FrameLayout", rect, [board])
    return Window(package, display, [root], system="keyboard")


def blank(display: Display) -> Window:
    """Return the one empty node that a broken automation server reports for every screen."""
    return Window("android", display, [View("android.widget.FrameLayout", display.rect)])


def loading(window: Window) -> Window:
    """Return a window that shows a spinner in place of this window's content."""
    dp, frame = window.display.dp, window.main_root.bounds
    slot = frame.middle(dp(48), dp(48))
    spinner = View("android.widget.ProgressBar", slot, ink=[Ink(Icon("spinner"), slot, ACCENT)])
    return Window(
        window.package,
        window.display,
        [panel(frame, WHITE, [spinner])],
        activity=window.activity,
        system=window.system,
        status_bar_height=window.status_bar_height,
        beneath=window.beneath,
    )
