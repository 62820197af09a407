"""Pauses a device to keep to a cap on actions, to let it cool down or to let it charge."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass

from tapwalk.device.protocol import Vitals
from tapwalk.errors import TapwalkError
from tapwalk.settings.tables import CareSettings

log = logging.getLogger(__name__)

_INPUTS_BETWEEN_CHECKS = 20
_SECONDS_BETWEEN_CHECKS = 30
_FIRST_RECHECK_S = 0.25
# A pause lasts until there is some margin, or the next action would start another.
_DEGREES_OF_ROOM = 3
_PERCENT_OF_ROOM = 5


@dataclass(frozen=True, slots=True)
class Pause:
    """How long to wait before asking again, and why."""

    seconds: float
    reason: str


class Throttle:
    """Decides when one device must pause. It never sleeps, so its caller can still be stopped.

    `inputs` tells it of each input. Ask `pause_needed` between steps.
    """

    def __init__(self, settings: CareSettings, read_vitals: Callable[[], Vitals]) -> None:
        self._settings = settings
        self._read_vitals = read_vitals
        self._next_input_at = 0.0
        self._held = (0.0, "")  # until when, and why
        self._inputs = 0  # inputs since the last check
        self._next_check_at = 0.0
        self._unwell_since: float | None = None

    def note_input(self) -> None:
        self._inputs += 1
        if most := self._settings.actions_per_minute:
            self._next_input_at = time.monotonic() + 60 / most

    def until_next_input(self) -> float:
        return max(self._next_input_at - time.monotonic(), 0)

    def hold(self, seconds: float, reason: str) -> None:
        """Pause the device for so many seconds."""
        self._held = (time.monotonic() + seconds, reason)

    def release(self) -> None:
        """End a pause that `hold` began, unless the phone is too hot or too low on charge."""
        if self._unwell_since is None:
            self.hold(0, "")

    def pause_needed(self) -> Pause | None:
        """Return the pause that is due, if any. Raises `TapwalkError` if one lasts too long."""
        if self._inputs >= _INPUTS_BETWEEN_CHECKS or time.monotonic() >= self._next_check_at:
            self._check()
        until, reason = self._held
        if (left := until - time.monotonic()) > 0 or self._unwell_since is not None:
            return Pause(max(left, 0), reason)
        left = self.until_next_input()
        return Pause(left, "keeping to care.actions_per_minute") if left else None

    def _check(self) -> None:
        complaint, now = self._complaint(self._read_vitals()), time.monotonic()
        self._inputs, self._next_check_at = 0, now + _SECONDS_BETWEEN_CHECKS
        if complaint is None:
            if self._unwell_since is not None:
                log.warning("Going on, after a pause of %.0f s.", now - self._unwell_since)
            self._unwell_since = None
            return
        if self._unwell_since is None:
            self._unwell_since = now
            log.warning("Pausing, as %s.", complaint)
        paused, longest = now - self._unwell_since, self._settings.longest_pause_minutes
        if paused >= longest * 60:
            raise TapwalkError(f"After a pause of {longest:g} minutes, {complaint}.")
        wait = min(max(paused / 2, _FIRST_RECHECK_S), _SECONDS_BETWEEN_CHECKS)
        self._next_check_at = now + wait
        self.hold(wait, complaint)

    def _complaint(self, vitals: Vitals) -> str | None:
        is_paused = self._unwell_since is not None
        hottest = self._settings.max_temperature_c - (_DEGREES_OF_ROOM if is_paused else 0)
        lowest = self._settings.min_battery_percent + (_PERCENT_OF_ROOM if is_paused else 0)
        if vitals.temperature_c is not None and vitals.temperature_c > hottest:
            return f"the phone is at {vitals.temperature_c:g} °C (care.max_temperature_c)"
        if vitals.battery_percent is not None and vitals.battery_percent < lowest:
            return f"the battery is at {vitals.battery_percent:.0f}% (care.min_battery_percent)"
        return None
