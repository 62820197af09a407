"""Watches the phone's log for the app's problems."""

from __future__ import annotations

import re

from tapwalk.api import Problem
from tapwalk_plugins.android.adb import Link, Stream
from tapwalk_plugins.android.log_reader import read_since
from tapwalk_plugins.android.logcat import Line, Logged, find_problems
from tapwalk_plugins.android.mapping import Mapping

_LOGCAT = "logcat -b crash -b system -v threadtime"
_ALARM = re.compile(rb"FATAL EXCEPTION|>>> |ANR in ")
_TIME = re.compile(r"\d\d-\d\d \d\d:\d\d:\d\d\.\d+")
_REREADS = 3


class LogWatch:
    """Finds the app's new crashes and freezes in logcat.

    A streaming logcat lags behind, so it serves only as an alarm. The problems themselves come from
    a fresh read of the log, made when the alarm matches or the caller passes `look_closely`.
    """

    def __init__(self, link: Link, package: str, bookmark: str, mapping: Mapping | None) -> None:
        self._mapping = mapping
        self._link = link
        self._package = package
        self._alarm: Stream | None = None
        self._overlap = b""
        now = _TIME.search(bookmark or link.shell("date '+%m-%d %H:%M:%S.000'"))
        self.since = now[0] if now else "01-01 00:00:00.000"  # the log has been read up to here
        self._last_freeze: Logged | None = None
        if not bookmark:
            self.problems(look_closely=True)  # discard problems from before this run

    def problems(self, *, look_closely: bool) -> list[Problem]:
        if not (self._alarm_rang() or look_closely):
            return []
        lines, found = self._read()
        for _ in range(_REREADS if found else 0):  # a trace may have been half written
            earlier, (lines, found) = found, self._read()
            if found == earlier:
                break
        self.since = lines[-1].time if lines else self.since
        return [logged.problem for logged in found if not self._is_echo(logged)]

    def close(self) -> None:
        if self._alarm is not None:
            self._alarm.close()
            self._alarm = None

    def _alarm_rang(self) -> bool:
        heard = self._alarm.read_waiting() if self._alarm else None
        if heard is None:
            self.close()
            self._alarm = self._link.open(f"shell:{_LOGCAT} -T 1")
            return True  # lines may have been missed while no stream was open
        heard = self._overlap + heard
        self._overlap = heard.rpartition(b"\n")[2]
        return _ALARM.search(heard) is not None

    def _read(self) -> tuple[list[Line], list[Logged]]:
        _, lines = read_since(self._link, f"{_LOGCAT} -d", self.since)
        found = find_problems(lines, self._package, self._mapping)
        return lines, [logged for logged in found if logged.first_line.time != self.since]

    def _is_echo(self, logged: Logged) -> bool:
        """Return True if this is the second report of the same freeze.

        The window manager reports a freeze first, and then the activity manager reports it again.
        """
        if logged.problem.kind != "anr":
            return False
        last, self._last_freeze = self._last_freeze, logged
        tags = (last and last.first_line.tag, logged.first_line.tag)
        return tags == ("WindowManager", "ActivityManager")
