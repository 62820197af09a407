"""Finds an app's crashes and freezes in the text of logcat."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tapwalk.api import Problem
from tapwalk_plugins.android.frames import is_bridge, lasting_name, lasting_native_name
from tapwalk_plugins.android.mapping import Mapping
from tapwalk_plugins.android.retrace import retrace

_TIME = r"(?P<time>\d\d-\d\d \d\d:\d\d:\d\d\.\d+)"
_FORMATS = [
    # threadtime
    re.compile(rf"{_TIME}\s+(?P<pid>\d+)\s+\d+ (?P<level>[A-Z]) (?P<tag>.*?)\s*: ?(?P<text>.*)"),
    # time, brief
    re.compile(rf"(?:{_TIME} )?(?P<level>[A-Z])/(?P<tag>.*?)\s*\(\s*(?P<pid>\d+)\): ?(?P<text>.*)"),
]
_LONGEST_TRACE = 400
_JAVA_FRAME = re.compile(r"\s+at ([^(\s]+)(.*)")
_NATIVE_FRAME = re.compile(
    r"\s*#\d+\s+pc \w+\s+(\S+)(?:.*? \((?!offset|BuildId)(.+?)(?:\+\d+)?\)(?: |$))?"
)
_PLATFORM = (
    "java.",
    "javax.",
    "kotlin",
    "android.",
    "androidx.",
    "com.android.internal.",
    "dalvik.",
)
_ABORTING = re.compile(r"libc\.so|libart\.so|libbase\.so|liblog\.so")
_ANR = re.compile(
    r"ANR in (?:Window\{\w+ u\d+ )?(?P<process>[\w.:]+)(?: \([\w.]+)?(?:/(?P<where>[\w.$]+))?"
)


@dataclass(frozen=True, slots=True)
class Line:
    time: str
    pid: str
    level: str
    tag: str
    text: str


@dataclass(frozen=True, slots=True)
class Logged:
    first_line: Line
    problem: Problem


# A reader takes the lines of a report, and returns the name of the process and its problem.
_Reader = Callable[[list[str]], tuple[str, Problem] | None]


def parse_lines(log: str) -> list[Line]:
    matches = (
        next(filter(None, (f.match(raw) for f in _FORMATS)), None) for raw in log.splitlines()
    )
    return [Line(m["time"] or "", m["pid"], m["level"], m["tag"], m["text"]) for m in matches if m]


def find_problems(
    lines: list[Line], package: str, mapping: Mapping | None = None
) -> Iterator[Logged]:
    """Yield each crash and freeze of this package's processes, in the order of the log."""
    for start, line in enumerate(lines):
        if read := _reader_for(line):
            report = _report_at(lines, start)
            if mapping and read is _java_crash:
                report = [text for texts in retrace(report, mapping) for text in texts]
            found = read(report)
            if found and found[0].partition(":")[0] == package:
                yield Logged(line, found[1])


def _reader_for(line: Line) -> _Reader | None:
    if line.tag == "AndroidRuntime" and line.text.startswith("FATAL EXCEPTION"):
        return _java_crash
    if line.tag == "DEBUG" and line.text.startswith("pid: ") and ">>>" in line.text:
        return _native_crash
    if line.tag in ("ActivityManager", "WindowManager") and line.text.startswith("ANR in "):
        return _freeze
    return None


def _report_at(lines: list[Line], start: int) -> list[str]:
    """Return the text of the report that begins at `lines[start]`.

    Only lines with the same pid and tag are included, because other processes log in between.
    """
    first = lines[start]
    report = [first.text]
    for line in lines[start + 1 : start + 10 * _LONGEST_TRACE]:
        if (line.pid, line.tag) == (first.pid, first.tag):
            is_later_entry = first.tag.endswith("Manager") and line.time != first.time
            if _reader_for(line) or is_later_entry or len(report) == _LONGEST_TRACE:
                break
            report.append(line.text)
    return report


def _java_crash(report: list[str]) -> tuple[str, Problem] | None:
    process = re.match(r"Process: ([^,\s]+)", report[1]) if len(report) > 2 else None
    if process is None:
        return None
    causes = [n for n, text in enumerate(report) if text.startswith("Caused by: ")]
    root = causes[-1] if causes else 2
    exception = report[root].removeprefix("Caused by: ").partition(":")[0]
    found = filter(None, map(_JAVA_FRAME.match, report[root:] + report[:root]))
    placed = [(lasting_name(m[1]), m[2]) for m in found if not is_bridge(m[1])]
    frames, lines = [frame for frame, _ in placed], dict(reversed(placed))
    own = [frame for frame in frames if not frame.startswith(_PLATFORM)]
    vendor = ".".join(process[1].partition(":")[0].split(".")[:2]) + "."
    callers = [frame for frame in own if frame.startswith(vendor)]
    # Messages contain data and line numbers change, so the type and frames identify a crash. The
    # app's calling frames count too, because one library or helper can throw for many bugs.
    telling = (*frames[:1], *own[:1], *callers[:2])
    cause, site = (
        ("java", lasting_name(exception), *telling),
        "".join(map(lines.__getitem__, telling)),
    )
    return process[1], Problem("crash", report[2], "\n".join(report), cause, site=site)


def _native_crash(report: list[str]) -> tuple[str, Problem] | None:
    process = re.search(r">>> (\S+) <<<", report[0])
    if process is None:
        return None
    signal = next((m[1] for text in report if (m := re.match(r"signal \d+ \((\w+)\)", text))), "")
    frames = [
        " ".join(filter(None, [m[1].rpartition("/")[2], m[2]]))
        for text in report
        if (m := _NATIVE_FRAME.match(text))
    ]
    place = [frame for frame in frames if not _ABORTING.match(frame)][:1] or frames[:1]
    error = " in ".join([signal or "Fatal signal", *place])
    cause = ("native", signal, *map(lasting_native_name, place))
    return process[1], Problem("crash", error, "\n".join(report), cause)


def _freeze(report: list[str]) -> tuple[str, Problem] | None:
    header = _ANR.match(report[0])
    if header is None:
        return None
    trace = "\n".join(report)
    reason = re.search(r"Reason: ?(\w[\w ]*)", trace)
    # The window manager's own report is only ever about input.
    why = "Input dispatching timed out" if "Window{" in report[0] else reason and reason[1].strip()
    where = (header["where"] or "").rpartition(".")[2]
    error = ": ".join(filter(None, [f"ANR in {where or header['process']}", why]))
    return header["process"], Problem("anr", error, trace, ("anr", where, *(why or "").split()[:2]))
