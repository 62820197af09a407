"""Delivers injected touches, keys and text to the window or view that receives them."""

from __future__ import annotations

import asyncio
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from tapwalk_plugins.phone.screen.views import MASK, Touch, View, Window
from tapwalk_plugins.phone.system.motion import fling_distance, speed_at_lift

if TYPE_CHECKING:
    from tapwalk_plugins.phone.system.phone import Phone

KEY_CODES = {
    "home": 3,
    "back": 4,
    "dpad_up": 19,
    "dpad_down": 20,
    "dpad_left": 21,
    "dpad_right": 22,
    "dpad_center": 23,
    "volume_up": 24,
    "volume_down": 25,
    "power": 26,
    "camera": 27,
    "tab": 61,
    "space": 62,
    "enter": 66,
    "del": 67,
    "menu": 82,
    "search": 84,
    "escape": 111,
    "volume_mute": 164,
    "app_switch": 187,
    "sleep": 223,
    "wakeup": 224,
}
_KEY_NAMES = {code: name for name, code in KEY_CODES.items()}
_TOUCH_SLOP_DP = 8
_DOUBLE_TAP_SECONDS = 0.3


class InjectionRefused(Exception):
    """The phone's maker does not let the shell inject input. The message is Android's."""


@dataclass(frozen=True)
class _Finger:
    """A finger that is down, and what was under it when it landed."""

    x: int
    y: int
    window: Window
    place: str
    since: float


class Input:
    """The input dispatcher. It classifies gestures, delivers input, and journals each one.

    Except at the instant pace, a touch or key takes effect after a short delay, or as soon as the
    next input arrives.
    """

    def __init__(self, phone: Phone) -> None:
        self._phone = phone
        self.touches = 0
        self._finger: _Finger | None = None
        self._tapped: tuple[View, float] | None = None  # a view that takes a double tap, and when
        self._pending: tuple[asyncio.TimerHandle, Callable[[], None]] | None = None

    def check_injection(self) -> None:
        """Call this before any input that does not come from a person's finger."""
        if self._phone.maker.refuses_input:
            raise InjectionRefused(
                "Injecting input events requires the caller (or the source of the instrumentation,"
                " if any) to have the INJECT_EVENTS permission."
            )

    async def stroke(self, path: Sequence[tuple[int, int]], ms: float) -> None:
        """Perform a whole gesture along `path`, whose segments all take the same time.

        `ms` tells a tap from a long tap at every pace, although the instant pace does not wait for
        it.
        """
        self.check_injection()
        finger = self._land(*path[0])
        await self._phone.pace.spend(max(self._phone.pace.costs.touch, ms / 1000))
        self._lift(finger, *path[-1], ms, speed_at_lift(path, ms))

    def down(self, x: int, y: int) -> None:
        self._finger = self._land(x, y)

    def up(self, x: int, y: int) -> bool:
        finger, self._finger = self._finger, None
        if finger:
            self._lift(finger, x, y, (time.monotonic() - finger.since) * 1000)
        return finger is not None

    async def key(self, code: int) -> None:
        await self._phone.pace.spend(self._phone.pace.costs.touch)
        name = _KEY_NAMES.get(code, str(code))
        if name == "back":
            self._react(partial(self._phone.do, "back", self._back))
        else:
            self._react(partial(self._phone.do, "key", partial(self._press, name), key=name))

    def set_text(self, view: View, text: str) -> bool:
        """Replace a field's text. Return False if the view cannot be edited."""
        if not (view.editor and view.enabled):
            return False
        if view.editor.needs_focus and not view.focused:
            view.text = MASK * len(text) if view.password else text
            self._phone.desktop.active().dumps.clear()
            return True
        with self._phone.event("type"):
            self._phone.note(node=view.ordinal, text=MASK * len(text) if view.password else text)
            self._note_label(view)
            view.editor.write(text)
        return True

    def type(self, text: str) -> None:
        """Send text as key events, to whatever has the focus."""
        self.catch_up()
        view = self._phone.desktop.active().focused_field
        if self._phone.lock.locked:
            self._phone.lock.enter(text)
        elif view and view.editor:
            self.set_text(view, view.editor.value + text)

    def append(self, letter: str) -> None:
        """Add a letter to the focused field, as a key of the on-screen keyboard does."""
        view = self._phone.desktop.active().focused_field
        if view and view.editor:
            if view.password:
                self._phone.note(label=MASK)
            view.editor.write(view.editor.value + letter)

    def forget_tap(self) -> None:
        """Keep the next tap from making a pair with the last one."""
        self._tapped = None

    def catch_up(self) -> None:
        """Deliver any delayed input now. Call this before anything else happens on the phone."""
        pending, self._pending = self._pending, None
        if pending:
            timer, deliver = pending
            timer.cancel()
            deliver()

    def _react(self, deliver: Callable[[], None]) -> None:
        self.catch_up()
        if self._phone.pace.instant:
            deliver()
        else:
            delay = self._phone.pace.reaction_seconds()
            self._pending = asyncio.get_running_loop().call_later(delay, self.catch_up), deliver

    def _land(self, x: int, y: int) -> _Finger:
        self.catch_up()
        lowest, *above = self._phone.desktop.windows().values()
        window = next((window for window in reversed(above) if window.holds(x, y)), lowest)
        return _Finger(x, y, window, self._phone.place, time.monotonic())

    def _lift(self, finger: _Finger, x: int, y: int, ms: float, speed: float = 0) -> None:
        self.touches += 1
        dx, dy = x - finger.x, y - finger.y
        if math.hypot(dx, dy) <= finger.window.display.dp(_TOUCH_SLOP_DP):
            kind = "long_tap" if ms > self._phone.long_press_ms else "tap"
        elif abs(dy) >= abs(dx):
            kind = "scroll_down" if dy < 0 else "scroll_up"
        else:
            kind = "scroll_right" if dx < 0 else "scroll_left"
        touch = Touch(
            kind, finger.x, finger.y, dx, dy, fling_distance(speed, finger.window.display)
        )
        deliver = partial(self._deliver, touch, finger, time.monotonic())
        self._react(partial(self._phone.do, kind, deliver, x=finger.x, y=finger.y))

    def _deliver(self, touch: Touch, finger: _Finger, lifted_at: float) -> None:
        phone, window = self._phone, finger.window
        if self._completes_double_tap(touch, lifted_at):
            return
        # A view that went away while the finger was on it gets a cancel, not a click.
        lost = not window.system and (phone.desktop.unresponsive or finger.place != phone.place)
        if lost and phone.desktop.unresponsive:
            phone.app.keep_input_waiting()
        if lost or not phone.lock.awake:
            phone.note(node=None)
            return
        view, handler = window.target(touch)
        if window.system:
            phone.note(window=window.system)
        else:
            phone.note(node=view.ordinal if view else None)
        if view:
            self._note_label(view)
        on_hotspot = handler and not view
        field = window.field_at(touch.x, touch.y) if touch.kind == "tap" else None
        if field and field.editor and field.enabled and not on_hotspot:
            field.editor.focus()
            phone.desktop.keyboard_wanted = True
        if view and touch.kind == "tap" and "double_tap" in view.moves:
            self._tapped = (view, lifted_at)
        if handler:
            handler(touch)

    def _completes_double_tap(self, touch: Touch, lifted_at: float) -> bool:
        """Give a quick second tap to the view that took the first, even if that view has gone."""
        tapped, self._tapped = self._tapped, None
        if tapped is None or touch.kind != "tap" or lifted_at - tapped[1] > _DOUBLE_TAP_SECONDS:
            return False
        view = tapped[0]
        if is_on_it := view.visible.holds(touch.x, touch.y):
            self._phone.note(node=view.ordinal, label=view.label, double=True)
            view.moves["double_tap"](touch)
        return is_on_it

    def _back(self) -> None:
        phone, desktop = self._phone, self._phone.desktop
        if phone.lock.locked or desktop.shade_open:
            phone.note(window="status")
            desktop.close_shade()
        elif desktop.dialog:
            phone.note(window="dialog")
            if desktop.dialog.cancelable:
                desktop.dialog = None
        elif desktop.notice:
            phone.note(window="dialog")
        elif phone.app.is_under_review:
            phone.note(window="dialog")
            phone.app.leave()
        elif desktop.keyboard_shown:
            phone.note(window="keyboard")
            desktop.keyboard_wanted = False
        elif desktop.unresponsive:
            phone.app.keep_input_waiting()
        elif phone.app.in_front:
            phone.app.program.back()

    def _press(self, name: str) -> None:
        phone, lock = self._phone, self._phone.lock
        view = phone.desktop.active().focused_field
        editor = view.editor if view else None
        if name == "sleep" or (name == "power" and lock.awake):
            lock.sleep()
        elif name in ("power", "wakeup"):
            lock.wake()
        elif lock.locked:
            if name in ("enter", "menu"):
                lock.dismiss()
        elif name == "home":
            phone.desktop.close_shade()
            phone.app.leave()
            phone.put_setting("system", "user_rotation", "0")  # The launcher is portrait only.
        elif phone.desktop.unresponsive:
            phone.app.keep_input_waiting()
        elif name == "enter" and editor and editor.submit:
            editor.submit()
        elif name == "del" and editor:
            editor.write(editor.value[:-1])

    def _note_label(self, view: View) -> None:
        if view.label is not None:
            self._phone.note(label=view.label)
