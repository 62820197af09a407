"""Waits for a device that does not answer, and tells that from an app that has frozen."""

from __future__ import annotations

import logging
from contextlib import suppress

from tapwalk.device.clock import Clock
from tapwalk.device.errors import DeviceError, DeviceTimeout
from tapwalk.device.protocol import Device, Problem
from tapwalk.errors import TapwalkError
from tapwalk.settings.tables import RecoverySettings

log = logging.getLogger(__name__)

_FIRST_PAUSE_S = 0.05
_LONGEST_PAUSE_S = 2.0
_TIMEOUTS_OF_A_FREEZE = 3
_SILENT_FREEZE = Problem(
    kind="anr",
    error="The app froze: its screen could not be read",
    trace=f"Reading the screen timed out {_TIMEOUTS_OF_A_FREEZE} times in a row, while the device "
    "answered other calls. Android logged nothing.",
    cause=("anr", "silent"),
)


class Outage:
    """Paces the retries while one device is failing, and ends the run if it fails for too long.

    Call `wait_out` after each `DeviceError`, and `end` once a whole step has worked.
    """

    def __init__(self, settings: RecoverySettings, clock: Clock) -> None:
        self._longest = settings.outage_s
        self._clock = clock
        self.end()

    @property
    def is_on(self) -> bool:
        return self._began is not None

    def end(self) -> None:
        self._began: float | None = None
        self._pause = _FIRST_PAUSE_S
        self.note_answer()

    def note_answer(self) -> None:
        """Note that the screen could be read, which shows that the app is not frozen."""
        self._timeouts = 0
        self._has_blamed_app = False

    def wait_out(self, error: DeviceError, device: Device) -> list[Problem]:
        """Pause before the next try. If the app is the cause, return its problems instead."""
        if self._began is None:
            self._began = self._clock.now()
            log.warning("%s. Trying again for up to %g s.", str(error).rstrip("."), self._longest)
        if self._clock.now() - self._began >= self._longest:
            raise TapwalkError(f"The device was out of reach for {self._longest:g} s. {error}")
        if isinstance(error, DeviceTimeout) and not self._has_blamed_app:
            with suppress(DeviceError):
                problems = device.problems()
                self._timeouts += 1
                if problems or self._timeouts >= _TIMEOUTS_OF_A_FREEZE:
                    self._has_blamed_app = True
                    return problems or [_SILENT_FREEZE]
        self._clock.sleep(self._pause)
        self._pause = min(self._pause * 2, _LONGEST_PAUSE_S)
        return []
