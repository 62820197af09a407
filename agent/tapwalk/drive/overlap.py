"""Makes a device's other reads while it is busy with a dump, and not after it."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from threading import Event, Thread
from time import monotonic
from typing import Any, TypeVar

from tapwalk.device import protocol
from tapwalk.device.errors import DeviceError
from tapwalk.device.proxy import DeviceProxy
from tapwalk.ui.snapshot import Snapshot

T = TypeVar("T")

# A read begins only this long before the dump should end, so that it misses little.
_LEAD_S = 0.05
_CURRENT_FOR_S = 0.15  # a dump can take seconds longer than the one before it
_MOST_UNTAKEN_LINES = 5000


class Inbox:
    """Lines that a device hands over only once, such as toasts. Those read early are kept."""

    def __init__(self, read: Callable[[], list[str]]) -> None:
        self._current_until = 0.0  # until then, `take` can do without asking the device
        self._read = read
        self._lines: list[str] = []

    def fill(self) -> None:
        with suppress(DeviceError):  # a failure here must not lose the problems already read
            asked_at = monotonic()
            self._lines = (self._lines + self._read())[-_MOST_UNTAKEN_LINES:]
            self._current_until = asked_at + _CURRENT_FOR_S

    def expire(self) -> None:
        """Have `take` ask the device, however recently it was read."""
        self._current_until = 0.0

    def peek(self) -> list[str]:
        """Return all that has come up to now, and keep it for `take`."""
        self.fill()
        self.expire()
        return self._lines

    def take(self) -> list[str]:
        if monotonic() >= self._current_until:
            self.fill()
        self.expire()
        taken, self._lines = self._lines, []
        return taken


class OverlappingDevice(DeviceProxy):
    """Reads the toasts, the log and a picture during a snapshot, if it is told that they are due.

    Otherwise, and on a device that is not `Concurrent`, each is read when it is asked for.
    While the screen `is_read_by_sight`, a picture is taken with every snapshot.
    """

    def __init__(
        self, device: protocol.Device, is_read_by_sight: Callable[[Snapshot], bool]
    ) -> None:
        super().__init__(device)
        self.toasts = Inbox(device.toasts if isinstance(device, protocol.Toasting) else list)
        self.log = Inbox(device.log if isinstance(device, protocol.Logging) else list)
        self._bare: Any = device
        self.overlaps = isinstance(device, protocol.Concurrent) and not device.info.is_instant
        self._is_read_by_sight = is_read_by_sight
        self._is_last = self._wants_picture = False  # of the next snapshot
        self._picture: Future[bytes | None] | None = None
        self._pose, self._is_blind, self._dump_seconds = "", False, 0.0  # of the latest snapshot

    def expect_last_snapshot(self, *, with_picture: bool) -> None:
        """Note that the next snapshot may be the one that a step is judged by."""
        self._is_last, self._wants_picture = True, with_picture

    def expire(self) -> None:
        """Note that the screen may have changed since the early reads."""
        self._picture = None
        self.toasts.expire()
        self.log.expire()

    def snapshot(self) -> Snapshot:
        if not self.overlaps:
            return self._device.snapshot()
        is_last, wants_picture, earlier = self._is_last, self._wants_picture, self._picture
        self._is_last = self._wants_picture = False
        self.expire()
        began, ended, delay = monotonic(), Event(), self._dump_seconds - _LEAD_S
        inboxes = (self.toasts, self.log) if is_last else ()
        fillings = [self._alongside(inbox.fill, delay, ended) for inbox in inboxes]
        picture = None
        if self._is_blind:  # a picture that is newer than its tree could show the next screen
            picture = self._alongside(self._device.screenshot, 0, ended)
        elif wants_picture and earlier is None:
            picture = self._alongside(self._device.screenshot, delay, ended)
        try:
            shown = self._device.snapshot()
            self._dump_seconds = monotonic() - began
        finally:
            ended.set()
            for filling in fillings:
                filling.result()
        # Only a picture from between two equal dumps is known to show their screen.
        self._picture = (picture or earlier) if shown.pose == self._pose else None
        self._pose, self._is_blind = shown.pose, self._is_read_by_sight(shown)
        return shown

    def screenshot(self) -> bytes | None:
        """A picture that was taken early serves once, since pixels change under an equal tree."""
        early, self._picture = self._picture, None
        return (early and early.result()) or self._device.screenshot()

    def _alongside(
        self, read: Callable[[], T], delay: float, dump_ended: Event
    ) -> Future[T | None]:
        """Make a read on another thread. It gives None if the device cannot make it now."""
        future: Future[T | None] = Future()

        def run() -> None:
            dump_ended.wait(delay)
            try:
                future.set_result(read() if self._bare.takes_concurrent_reads() else None)
            except DeviceError:
                future.set_result(None)
            except Exception as error:
                future.set_exception(error)

        Thread(target=run, name="read alongside", daemon=True).start()
        return future
