"""Reads the logcat lines that the app's own processes have written."""

from __future__ import annotations

import re
import shlex
from collections import Counter, deque
from collections.abc import Iterator
from itertools import groupby

from tapwalk_plugins.android.adb import Link
from tapwalk_plugins.android.log_reader import read_since
from tapwalk_plugins.android.logcat import Line
from tapwalk_plugins.android.mapping import Mapping
from tapwalk_plugins.android.retrace import FRAME, retrace

MOST_LINES = 5000
# The system buffer tells which app a process belongs to, even after the process has died.
_LOGCAT = "logcat -b main -b system -b crash -v threadtime -d"
_STARTED = re.compile(r"Start proc (?P<pid>\d+):(?P<package>[\w.]+)")
_CRASHED = re.compile(r"Process: (?P<package>[\w.]+)\S*, PID: (?P<pid>\d+)")
_DIED = re.compile(r"(?:Killing |Process \S+ \(pid )(?P<pid>\d+)(?::|\) has died)")


class AppLog:
    """Follows the app's log. Each `read` returns the lines written since the previous one."""

    def __init__(self, link: Link, package: str, since: str, mapping: Mapping | None) -> None:
        self._link = link
        self._package = package
        self._mapping = mapping
        self._since = since
        self._seen: Counter[Line] = Counter()  # lines at `_since`, which logcat sends again
        self._pids: set[str] = set()

    def read(self) -> list[str]:
        command = f"pidof {shlex.quote(self._package)}; {_LOGCAT}"
        answer, lines = read_since(self._link, command, self._since)
        fresh = list(self._unseen(lines))
        if lines:
            self._since = lines[-1].time
            self._seen = Counter(line for line in lines if line.time == self._since)
        # Use pidof too, as the line that logged a process's start may have left the buffer.
        running = answer.partition("\n")[0].split()
        self._pids.update(running if all(map(str.isdecimal, running)) else ())
        self._pids.update(
            crashed["pid"]
            for line in fresh
            if (crashed := _CRASHED.match(line.text)) and crashed["package"] == self._package
        )
        return list(self._restored(deque(self._own(fresh), maxlen=MOST_LINES)))

    def _unseen(self, lines: list[Line]) -> Iterator[Line]:
        for line in lines:
            if self._seen[line]:
                self._seen[line] -= 1
            else:
                yield line

    def _own(self, lines: list[Line]) -> Iterator[Line]:
        for line in lines:
            if line.pid in self._pids:
                yield line
            elif line.tag == "ActivityManager":
                started = _STARTED.match(line.text)
                if started and started["package"] == self._package:
                    self._pids.add(started["pid"])
                elif other := started or _DIED.match(line.text):
                    self._pids.discard(other["pid"])  # another app may reuse this pid

    def _restored(self, lines: deque[Line]) -> Iterator[str]:
        for _, grouped in groupby(lines, lambda line: (line.pid, line.tag)):
            run = list(grouped)
            texts = [[line.text] for line in run]
            if self._mapping and any(FRAME.fullmatch(line.text) for line in run):
                texts = retrace([line.text for line in run], self._mapping)
            for line, restored in zip(run, texts, strict=True):
                for text in restored:
                    yield f"{line.time} {line.pid} {line.level} {line.tag}: {text}"
