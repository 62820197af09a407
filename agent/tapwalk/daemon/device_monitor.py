"""Polls for attached phones. It looks only when asked, so an idle daemon needs no adb."""

from __future__ import annotations

import asyncio
import json
import logging
import time
from collections.abc import Iterable
from dataclasses import dataclass, field

from tapwalk.daemon.jobs import Tables
from tapwalk.errors import closest
from tapwalk.hooks import loader
from tapwalk.runs import registry

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS = 1
_STALE_SECONDS = 2
_SECONDS_BETWEEN_RECONNECTS = 5


@dataclass(frozen=True)
class DeviceList:
    """The phones that one poll found, or the error that it met."""

    phones: list[str]
    error: str | None = None
    at: float = field(default_factory=time.monotonic)

    @property
    def age(self) -> float:
        return time.monotonic() - self.at

    @property
    def ambiguity(self) -> str:
        return f"Several devices are attached: {', '.join(self.phones)}. Choose one."

    def absence_of(self, phone: str) -> str:
        """Say why a phone cannot be used now. `""` stands for the only attached one."""
        if self.error or not phone:
            return self.error or "no phone is attached"
        meant = closest(phone, self.phones)
        return f"{phone} is not attached" + (f". Did you mean {meant}?" if meant else "")


class DeviceMonitor:
    """Caches which phones are attached, for `Supervisor` and `JobService`.

    Jobs can name different adb servers, so each set of device settings is polled separately.
    """

    def __init__(self) -> None:
        self._seen: dict[str, DeviceList] = {}
        self._looking: dict[str, asyncio.Task[DeviceList]] = {}
        self._reconnecting: dict[tuple[str, str], asyncio.Task[None]] = {}

    def glance(self, tables: Tables, wanted: Iterable[str] = ()) -> DeviceList | None:
        """Return a recent list if there is one, and refresh it in the background. Never block.

        Any `wanted` phone that is missing is connected again, if it is one on the network.
        """
        place = _place(tables)
        seen = self._seen.get(place)
        if place not in self._looking and not (seen and seen.age < _SECONDS_BETWEEN_LOOKS):
            self._looking[place] = asyncio.create_task(self._look(tables))
        for phone in wanted:
            is_missing = phone and seen and phone not in seen.phones
            if is_missing and (place, phone) not in self._reconnecting:
                task = asyncio.create_task(self._reconnect(tables, phone))
                self._reconnecting[place, phone] = task
        return seen if seen and seen.age < _STALE_SECONDS else None

    async def look(self, tables: Tables) -> DeviceList:
        """Return a recent list, and wait for a poll if there is none."""
        return self.glance(tables) or await asyncio.shield(self._looking[_place(tables)])

    async def _reconnect(self, tables: Tables, phone: str) -> None:
        """This is apart from the polling, since a phone that is switched off is slow to fail."""
        try:
            settings = registry.default_settings().updated(tables)
            await asyncio.to_thread(loader.offered("devices")[""].thing.reconnect, settings, phone)
        except Exception as error:  # The poll reports what is wrong with a plugin.
            log.debug("Could not reconnect %s: %s", phone, error)
        await asyncio.sleep(_SECONDS_BETWEEN_RECONNECTS)
        del self._reconnecting[_place(tables), phone]

    async def _look(self, tables: Tables) -> DeviceList:
        place = _place(tables)
        try:
            settings = registry.default_settings().updated(tables)
            seen = DeviceList(await asyncio.to_thread(registry.attached_devices, settings))
        except Exception as error:  # No error of a device plugin may stop the polling.
            seen = DeviceList([], str(error))
        finally:
            del self._looking[place]
        before = self._seen.get(place, DeviceList([]))
        for phone in sorted({*before.phones} ^ {*seen.phones}):
            log.info("The phone %s is %s", phone, "attached" if phone in seen.phones else "gone")
        self._seen[place] = seen
        return seen


def _place(tables: Tables) -> str:
    return json.dumps(tables, sort_keys=True)
