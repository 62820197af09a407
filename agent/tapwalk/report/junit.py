"""A run as JUnit XML, for the test report of a CI service."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from tapwalk.report.model import PlayReport, Report
from tapwalk.store.records import Outcome, Status, Verdict

_NOT_IN_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_ROW_MARKS = {Verdict.PASSED: None, Verdict.FAILED: "failure", Verdict.IN_FLIGHT: "skipped"}


@dataclass(frozen=True, slots=True)
class Case:
    group: str
    name: str
    mark: str | None = None  # failure, error or skipped
    message: str = ""
    details: str = ""
    seconds: float = 0


def junit(report: Report) -> str:
    return junit_of("tapwalk", report.run.app, _cases(report), report.run.seconds)


def junit_of(name: str, app: str, cases: Iterable[Case], seconds: float = 0) -> str:
    marks: Counter[str | None] = Counter()
    elements = []
    for case in cases:
        marks[case.mark] += 1
        elements.append(_element(case, app))
    counts = (
        f'tests="{marks.total()}" failures="{marks["failure"]}" errors="{marks["error"]}" '
        f'skipped="{marks["skipped"]}" time="{seconds:.3f}"'
    )
    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        f"<testsuites name={quoteattr(name)} {counts}>",
        f" <testsuite name={quoteattr(app)} {counts}>",
        *elements,
        " </testsuite>\n</testsuites>\n",
    ]
    return _NOT_IN_XML.sub("\ufffd", "\n".join(lines))


def _element(case: Case, app: str) -> str:
    group = quoteattr(f"{app}.{case.group}")
    opening = f'  <testcase classname={group} name={quoteattr(case.name)} time="{case.seconds:.3f}"'
    if case.mark is None:
        return f"{opening}/>"
    mark = f"<{case.mark} message={quoteattr(case.message)}>{escape(case.details)}</{case.mark}>"
    return f"{opening}>{mark}</testcase>"


def _cases(report: Report) -> Iterator[Case]:
    if report.run.outcome is Outcome.INTERRUPTED:
        yield Case("run", "it ran to its end", "error", report.run.why)
    for each in report.requirements:
        yield Case("requirements", each.name, each.lack and "failure", each.lack or "")
    yield from _rows(report) if isinstance(report, PlayReport) else _screens(report)
    for finding in report.findings:
        steps = (f"{number}. {step}" for number, step in enumerate(finding.steps, start=1))
        variants = (f"{v.fingerprint}, after {v.trigger}: {v.error}" for v in finding.variants)
        details = "\n".join([*steps, "", *variants, finding.trace])
        name = f"{finding.kind} {finding.id}"
        if finding.id in report.known:
            yield Case("findings", name, "skipped", f"known: {finding.error}", details)
        else:
            yield Case("findings", name, "failure", finding.error, details)


def _screens(report: Report) -> Iterator[Case]:
    """Yield a case for each screen.

    None fails, so that a case is red only if the exit status is.
    """
    left = Counter(report.items.column("screen", "status = ?", Status.PENDING))
    for screen in report.screens.values():
        mark = "skipped" if left[screen.id] else None
        yield Case("screens", f"{screen.name} ({screen.id})", mark, f"{left[screen.id]} not tried")


def _rows(report: PlayReport) -> Iterator[Case]:
    group = Path(report.play.flow).stem
    for row in report.rows:
        message = f"step {row.step}, {row.message}" if row.step else row.message
        mark = _ROW_MARKS.get(row.verdict, "error")
        yield Case(group, report.name_of(row), mark, message, row.picture, row.seconds)
    for number in report.pending:
        yield Case(group, f"{report.unit} {number}", "skipped", "not played yet")
