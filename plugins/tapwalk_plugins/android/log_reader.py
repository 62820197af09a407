"""Reads the phone's log from a given time on."""

from __future__ import annotations

import re
import shlex

from tapwalk_plugins.android.adb import Link
from tapwalk_plugins.android.logcat import Line, parse_lines

_DATE = "date '+now %s %m-%d %H:%M:%S.999'"
_NOW = re.compile(r"^now (?P<epoch>\d+) (?P<time>[-\d :.]+)\s*\Z", re.MULTILINE)
_RECENT_S = 60


def read_since(link: Link, logcat: str, since: str) -> tuple[str, list[Line]]:
    """Run a shell command that ends in `logcat -d`. Return its output, and the lines from `since`.

    A line's time has no year and no zone. After New Year, or once the clocks have gone back, logcat
    takes `since` to be in the future and shows nothing. The last minute is read instead.
    """
    answer = link.shell(f"{logcat} -T {shlex.quote(since)}; {_DATE}")
    now = _NOW.search(answer)
    if now is None or since <= now["time"]:
        return answer, parse_lines(answer)
    answer = link.shell(f"{logcat} -T {int(now['epoch']) - _RECENT_S}.0")
    lines = parse_lines(answer)
    return answer, lines[next((n for n, line in enumerate(lines) if line.time == since), 0) :]
