"""Keeps the screen on for the length of a run, and puts the setting back afterwards."""

from __future__ import annotations

import logging

from tapwalk.api import DeviceError
from tapwalk_plugins.android.adb import Link

log = logging.getLogger(__name__)

_SETTING = "global stay_on_while_plugged_in"
_ON_ANY_POWER = "7"
# The user's original value is saved in a file on the phone, so it survives if tapwalk is killed.
_NOTE = "/data/local/tmp/tapwalk.stay_on"


class StayAwake:
    """Turns the phone's "Stay awake" setting on in `begin`, and restores it in `end`."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self._original: str | None = None

    def begin(self) -> None:
        if self._original is not None:
            return
        noted = self._link.shell(f"cat {_NOTE}").strip()
        value = noted if _is_value(noted) else self._link.shell(f"settings get {_SETTING}").strip()
        if _is_value(value):
            self._original = value
            self._link.shell(f"echo {value} > {_NOTE} && settings put {_SETTING} {_ON_ANY_POWER}")

    def end(self) -> None:
        if self._original is None:
            return
        is_unset = self._original == "null"
        restore = f"delete {_SETTING}" if is_unset else f"put {_SETTING} {self._original}"
        try:
            self._link.shell(f"settings {restore} && rm -f {_NOTE}", timeout=5)
        except DeviceError:
            log.warning('"Stay awake" is still on. The next run on this phone will put it back.')


def _is_value(text: str) -> bool:
    return text == "null" or text.isdecimal()
