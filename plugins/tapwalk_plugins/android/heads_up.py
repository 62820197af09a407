"""Keeps heads-up notifications from spoiling a run."""

from __future__ import annotations

import time
from dataclasses import replace

from tapwalk.api import Point, Snapshot, WindowKind

LONGEST_WAIT_S = 8  # one stays for 5 s, unless it is a call or an alarm


class HeadsUpWatch:
    """Has the engine wait for a notification to go, and notices one that may have taken a touch."""

    def __init__(self) -> None:
        self._seen_at: float | None = None  # when the one that is showing was first seen
        self._touched: Point | None = None
        self._in_the_way: Snapshot | None = None

    def note_input(self, touched: Point | None = None) -> None:
        self._touched, self._in_the_way = touched, None

    def review(self, shown: Snapshot) -> Snapshot:
        """Return what the engine should make of a snapshot.

        A notification that has come up just where the last touch was is put in front, like a lock
        screen, until the next input. The engine then doubts that the touch reached the app.
        """
        touched, self._touched = self._touched, None
        notification = next((w for w in shown.overlays if w.kind is WindowKind.NOTIFICATION), None)
        if notification is None and self._in_the_way is None:
            self._seen_at = None
            return shown
        if self._seen_at is None:
            self._seen_at = time.monotonic()
            if notification and touched and notification.root.bounds.contains(touched):
                front = replace(notification, kind=WindowKind.LOCK)
                self._in_the_way = replace(shown, front=front, overlays=())
        if time.monotonic() - self._seen_at >= LONGEST_WAIT_S:
            self._in_the_way = None
            return shown
        return self._in_the_way or replace(shown, is_between_screens=True)
