"""A comparison as JUnit XML. A case is red only if the exit status is."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from tapwalk.report.diff.changes import Kind
from tapwalk.report.diff.outputs import Diff, described, word_for
from tapwalk.report.junit import _NOT_IN_XML


def diff_junit(diff: Diff, gates: Collection[str]) -> str:
    """Write a case for each change, and one that says whether both runs were whole."""
    suite = Element("testsuite", name=diff.new.run.app)
    for group, name, mark, message in _cases(diff, gates):
        case = SubElement(suite, "testcase", classname=f"{diff.new.run.app}.{group}", name=name)
        if mark:
            SubElement(case, mark, message=message)
    counts = {
        "tests": str(len(suite)),
        "failures": str(len(suite.findall("*/failure"))),
        "errors": "0",
        "skipped": str(len(suite.findall("*/skipped"))),
    }
    suite.attrib |= counts
    suites = Element("testsuites", counts, name="tapwalk diff")
    suites.append(suite)
    indent(suites, " ")
    body = _NOT_IN_XML.sub("\ufffd", tostring(suites, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'


def _cases(diff: Diff, gates: Collection[str]) -> Iterator[tuple[str, str, str | None, str]]:
    """Yield the group, the name, the mark and the message of each case."""
    if_partial = "failure" if "partial" in gates else "skipped"
    yield "diff", "both runs are whole", if_partial if diff.gaps else None, " ".join(diff.gaps)
    if not diff.changes:
        yield "diff", "nothing changed", "skipped" if diff.gaps else None, diff.headline
    failing = diff.failing(gates)
    for change in diff.changes:
        is_cure = (change.subject, change.kind) == ("finding", Kind.GONE)
        mark = "failure" if change in failing else None if is_cure else "skipped"
        name = f"{word_for(change)}: {described(change)}"
        yield f"diff.{change.subject}s", name, mark, name
