"""The kernel's input devices. A person's touches pass through them, but injected input does not."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tapwalk_plugins.phone.system.phone import Phone

KEYS, TOUCH = "/dev/input/event0", "/dev/input/event2"
MOST = 4095  # on both axes, whatever the display's size
SYN, KEY, ABS = 0, 1, 3
KEY_BACK, BTN_TOUCH = 0x9E, 0x14A
SLOT, POSITION_X, POSITION_Y, TRACKING_ID = 0x2F, 0x35, 0x36, 0x39
LIFTED = 0xFFFFFFFF
_ANDROID_BACK = 4

Listener = Callable[[float, str, int, int, int], None]


class Panel:
    """Passes raw input events to `getevent` listeners, and turns them into touches and BACK.

    Only the finger in slot 0 touches the screen.
    """

    def __init__(self, phone: Phone) -> None:
        self._phone = phone
        self.listeners: list[Listener] = []
        self._axes: dict[tuple[int, int], int] = {}  # by slot and code
        self._slot = 0
        self._is_down = self._was_down = False

    async def write(self, device: str, kind: int, code: int, value: int) -> None:
        if kind == ABS and code in (POSITION_X, POSITION_Y):
            if self._axes.get((self._slot, code)) == value:
                return  # the kernel does not repeat an axis that has not changed
            self._axes[self._slot, code] = value
        for listener in self.listeners:
            listener(time.monotonic(), device, kind, code, value)
        if (kind, code) == (ABS, SLOT):
            self._slot = value
        elif (kind, code, self._slot) == (ABS, TRACKING_ID, 0):
            self._is_down = value != LIFTED
        elif (device, kind, code, value) == (KEYS, KEY, KEY_BACK, 0):
            await self._phone.input.key(_ANDROID_BACK)
        elif kind == SYN and self._is_down != self._was_down:
            self._was_down = self._is_down
            (self._phone.input.down if self._is_down else self._phone.input.up)(*self._point())

    def _point(self) -> tuple[int, int]:
        across, down = (
            self._axes.get((0, axis), 0) / (MOST + 1) for axis in (POSITION_X, POSITION_Y)
        )
        display = self._phone.desktop.display
        for _ in range(display.rotation):
            across, down = down, 1 - across
        return int(across * display.width), int(down * display.height)
