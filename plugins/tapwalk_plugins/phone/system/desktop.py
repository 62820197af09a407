"""Tracks which windows are on the display at each moment, including during transitions."""

from __future__ import annotations

import asyncio
import time
from dataclasses import dataclass
from functools import lru_cache, partial
from random import Random
from typing import TYPE_CHECKING

from tapwalk_plugins.phone.screen.dump import hierarchy
from tapwalk_plugins.phone.screen.geometry import Display
from tapwalk_plugins.phone.screen.views import View, Window
from tapwalk_plugins.phone.system import furniture, shade
from tapwalk_plugins.phone.system.dialogs import (
    FULL_SCREEN_NOTICE,
    ErrorDialog,
    full_screen_notice,
    permission_review,
)
from tapwalk_plugins.phone.system.log import now

if TYPE_CHECKING:
    from tapwalk_plugins.phone.system.phone import Phone

SLIDE_SECONDS = 0.25
SPINNER_CHANCE = 1 / 20
HANG_SECONDS = 10
"""How long reading the screen waits for a frozen app."""
POLL_SECONDS = 0.02
_FULL_SCREEN_SETTING = "immersive_mode_confirmations"
_DUMPER = "AccessibilityNodeInfoDumper"

_status_bar = lru_cache(maxsize=4)(furniture.status_bar)
_edge_panel = lru_cache(maxsize=4)(furniture.edge_panel)
_keyboard = lru_cache(maxsize=4)(furniture.keyboard)


@dataclass(frozen=True)
class Transition:
    """The animation of a screen change.

    It may begin with a spinner. The new window then slides in, and may be only partly drawn while
    it does.
    """

    slide_from: float
    distance_dp: float
    partial: bool

    @classmethod
    def begin(cls, dice: Random) -> Transition:
        spinner = dice.uniform(0.3, 2) if dice.random() < SPINNER_CHANCE else 0
        return cls(time.monotonic() + spinner, dice.uniform(48, 160), dice.random() < 0.3)

    def show(self, window: Window) -> Window:
        progress = (time.monotonic() - self.slide_from) / SLIDE_SECONDS
        if progress < 0:
            return furniture.loading(window)
        if progress >= 1:
            return window
        dy = 1 + window.display.dp(self.distance_dp * (1 - progress))
        return window.midway(dy, 0.4 + 0.5 * progress if self.partial else 1)


class Desktop:
    """The window manager. It stacks the app's and the system's windows, and dumps or draws them."""

    def __init__(self, phone: Phone) -> None:
        self._phone = phone
        self._transition: Transition | None = None
        self._order = ["active", "keyboard", "status"]
        self.dialog: ErrorDialog | None = None
        self.shade_open = False
        self.keyboard_wanted = False

    @property
    def display(self) -> Display:
        return self.activity_window().display

    @property
    def covered(self) -> bool:
        """Whether a system window has taken the focus from the activity."""
        return self._phone.lock.locked or self.shade_open or bool(self.dialog or self.notice)

    @property
    def notice(self) -> Window | None:
        """The system's explanation of the full screen, if the app in front has called for it."""
        phone, window = self._phone, self.activity_window()
        if not window.immersive or phone.settings["secure"].get(_FULL_SCREEN_SETTING):
            return None
        confirm = partial(phone.put_setting, "secure", _FULL_SCREEN_SETTING, "confirmed")
        return full_screen_notice(window.display, phone.api, confirm)

    @property
    def keyboard_shown(self) -> bool:
        return self.keyboard_wanted and not self.covered

    @property
    def unresponsive(self) -> bool:
        return self._phone.app.in_front and self._phone.app.frozen and not self.covered

    @property
    def quiet_for(self) -> float:
        """Seconds since the display last moved."""
        rest = self._transition.slide_from + SLIDE_SECONDS if self._transition else 0
        return time.monotonic() - rest

    def activity_window(self) -> Window:
        """Return the window of the app in front, or of the launcher, ignoring any transition."""
        app = self._phone.app
        if app.is_under_review:
            return permission_review(app)
        return app.program.window() if app.in_front else furniture.launcher(self._phone)

    def content(self) -> list[tuple[object, ...]]:
        return self.activity_window().content

    def active(self) -> Window:
        """Return the window that has the focus."""
        if self._phone.lock.locked:
            return self._phone.lock.window()
        if self.shade_open:
            return shade.open_shade(self._phone, self.display, self.close_shade)
        return self.dialog.window if self.dialog else self.notice or self._activity_now()

    def windows(self) -> dict[str, Window]:
        """Return the windows that can be touched, lowest first."""
        active = self.active()
        phone, display = self._phone, active.display
        is_partly_covered = active.title == FULL_SCREEN_NOTICE
        windows = {"beneath": self._activity_now()} if is_partly_covered else {}
        windows["active"] = active
        if self.keyboard_shown:
            windows["keyboard"] = _keyboard(phone.maker.keyboard, display, phone.input.append)
        if phone.maker.edge_panel and not self.covered:
            windows["edge"] = _edge_panel(phone.maker.edge_panel, display)
        height = active.status_bar_height
        if height is None:
            height = active.display.dp(furniture.STATUS_BAR_DP)
        if height and active.system != "status":
            clock = now().strftime("%H:%M:%S")
            windows["status"] = _status_bar(active.display, height, clock, self.open_shade)
        if "heads-up" in phone.ailments and active.system != "status":
            windows["heads-up"] = shade.heads_up(display)
        return windows

    async def readable(self, *, active_only: bool = False) -> list[tuple[Window, View]]:
        """Return the roots that an accessibility service can read, each with its window.

        If the app is frozen, wait up to `HANG_SECONDS` for it, and then leave its window out.
        """
        deadline = time.monotonic() + HANG_SECONDS
        while self.unresponsive and time.monotonic() < deadline:
            await asyncio.sleep(POLL_SECONDS)
        windows = self.windows()
        if self.unresponsive:
            del windows["active"]
        if active_only:
            return [(active, active.main_root)] if (active := windows.get("active")) else []
        ordered = [windows.pop(name) for name in self._order if name in windows]
        ordered += windows.values()
        return [(window, root) for window in ordered for root in window.roots]

    async def dump(self, max_depth: int, *, active_only: bool) -> str:
        phone = self._phone
        phone.pace.dice("order").shuffle(self._order)
        roots = await self.readable(active_only=active_only)
        if phone.pace.dump_comes_empty() or "empty-dumps" in phone.ailments:
            roots = []
        elif phone.automation and phone.automation.is_blank:
            blank = furniture.blank(self.display)
            roots = [(blank, blank.main_root)]
        self._log_invisible_children(roots)
        rotation = roots[0][0].display.rotation if roots else 0
        xml = hierarchy(roots, rotation, phone.api, max_depth)
        phone.app.dumped()
        await phone.pace.spend(phone.pace.dump_seconds())
        return xml

    async def screenshot(self, kind: str, quality: int = 80) -> bytes | None:
        from tapwalk_plugins.phone.screen import paint  # Pillow is slow to import.

        began = time.monotonic()
        windows = self.windows()
        display = windows["active"].display
        if self.dialog:
            windows = {"beneath": self._activity_now(), **windows}
        if any(window.photo for window in windows.values()):
            windows.pop("status", None)  # The photo has its own.
        layers = list(windows.values()) if self._phone.lock.awake else []
        if any(window.secure for window in layers):
            if self._phone.api < 31:
                return None
            layers = [window for window in layers if window.system == "status"]  # the rest is black
        # Paint on a thread, so that the other phones of this process are not blocked.
        picture = await asyncio.to_thread(paint.screenshot, display, layers, kind, quality)
        await self._phone.pace.spend(began + self._phone.pace.costs.screenshot - time.monotonic())
        return picture

    def follow(self, *, animated: bool) -> None:
        """Update the display after an event.

        Hide the keyboard if no field has the focus, and start a transition if `animated` is set and
        the pace is not instant.
        """
        if self.keyboard_wanted and not self.activity_window().focused_field:
            self.keyboard_wanted = False
        if animated and not self._phone.pace.instant:
            self._transition = Transition.begin(self._phone.pace.dice("transition"))

    def open_shade(self) -> None:
        self.shade_open = True
        self._phone.note(shade="open")

    def close_shade(self) -> None:
        self.shade_open = False

    def _log_invisible_children(self, roots: list[tuple[Window, View]]) -> None:
        if self._phone.log.takes(_DUMPER):
            for view in (view for _, root in roots for view in root.walk() if view.children):
                for _ in range((view.children[-1].index or 0) + 1 - len(view.children)):
                    self._phone.log_from_server(_DUMPER, "Skipping invisible child")

    def _activity_now(self) -> Window:
        window = self.activity_window()
        moving = self._transition if self._phone.app.in_front else None
        return moving.show(window) if moving else window
