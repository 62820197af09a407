"""The screen's power state and the keyguard (the lock screen)."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from tapwalk_plugins.phone.screen.views import MASK, View, Window
from tapwalk_plugins.phone.system.parts import DARK, SYSTEM_UI, WHITE, caption, panel, pressable

if TYPE_CHECKING:
    from tapwalk_plugins.phone.system.phone import Phone

_IDS = f"{SYSTEM_UI}:id/"


class Lock:
    """Tracks whether the screen is on and whether it is locked, and builds the lock screen."""

    def __init__(self, phone: Phone, pin: str | None, *, asleep: bool) -> None:
        self._phone = phone
        self._entered = ""
        self.pin = pin
        self.awake = not asleep
        self.locked = asleep or pin is not None

    def sleep(self) -> None:
        self._become(awake=False, locked=True)

    def wake(self) -> None:
        self._become(awake=True, locked=self.locked)

    def dismiss(self) -> None:
        """Unlock the phone if it is awake, and has no PIN or the right PIN has been entered."""
        if self.awake:
            self._become(awake=True, locked=self.locked and self.pin not in (None, self._entered))

    def enter(self, digits: str) -> None:
        self._entered += digits

    def window(self) -> Window:
        display = self._phone.app.manifest.display
        prompt = (MASK * len(self._entered) or "Enter PIN") if self.pin else "Swipe up to unlock"
        slot = display.rect.band(display.height // 5, display.dp(48))
        message_id = _IDS + ("pinEntry" if self.pin else "keyguard_indication_text")
        views = [caption(prompt, slot, display.dp(20), WHITE, id=message_id, align="center")]
        views += self._pad() if self.pin else []
        root = panel(display.rect, DARK, views, id=_IDS + "keyguard_host_view")
        root.moves["scroll_down"] = lambda _: self.dismiss()
        title = "NotificationShade" if self._phone.api >= 30 else "StatusBar"
        return Window(SYSTEM_UI, display, [root], title=title, system="status")

    def _pad(self) -> list[View]:
        display = self._phone.app.manifest.display
        side = display.dp(80)
        pad = display.rect.middle(3 * side, 4 * side).moved(0, side)
        keys = []
        for place, name in [*enumerate("123456789"), (10, "0"), (11, "Enter")]:
            slot = pad.band(place // 3 * side, side).strip(place % 3 * side, side)
            key_id = f"key{name}" if name.isdigit() else "key_enter"
            key = caption(name, slot, display.dp(24), WHITE, id=_IDS + key_id, align="center")
            key = pressable(key, partial(self.enter, name) if name.isdigit() else self.dismiss)
            key.label = MASK
            keys.append(key)
        return keys

    def _become(self, *, awake: bool, locked: bool) -> None:
        self.awake, self.locked, self._entered = awake, locked, ""
        self._phone.note(screen="off" if not awake else "locked" if locked else "on")
