"""The buffers that logcat reads, and the clock that stamps them."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta, timezone
from typing import NamedTuple

BUFFERS = ("main", "system", "crash", "events", "radio")
SYSTEM_SERVER_PID = 1204
# A real phone's time zone can differ from its host's, so this phone has its own.
ZONE = timezone(timedelta(hours=-5), "-05")
_LINES_KEPT = 20_000


def now() -> datetime:
    return datetime.now(ZONE)


class Entry(NamedTuple):
    buffer: str
    time: datetime
    pid: int
    level: str
    tag: str
    text: str


class Log:
    """The most recent entries of all buffers. Each new entry is also passed to the `followers`."""

    def __init__(self, properties: Mapping[str, str]) -> None:
        self._properties = properties
        self.entries: deque[Entry] = deque(maxlen=_LINES_KEPT)
        self.followers: list[Callable[[Entry], None]] = []

    def takes(self, tag: str) -> bool:
        """Return False if the tag's property has silenced it."""
        return self._properties.get(f"log.tag.{tag}") != "S"

    def write(self, buffer: str, pid: int, level: str, tag: str, text: str) -> None:
        if not self.takes(tag):
            return
        time = now()
        for line in text.split("\n"):
            entry = Entry(buffer, time, pid, level, tag, line)
            self.entries.append(entry)
            for follower in self.followers:
                follower(entry)

    def backdate(self, age: timedelta) -> None:
        """Move the time of every existing entry back by `age`."""
        for _ in range(len(self.entries)):
            entry = self.entries.popleft()
            self.entries.append(entry._replace(time=entry.time - age))

    def clear(self, buffers: set[str]) -> None:
        kept = [entry for entry in self.entries if entry.buffer not in buffers]
        self.entries = deque(kept, maxlen=_LINES_KEPT)
