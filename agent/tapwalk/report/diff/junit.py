"""A comparison as JUnit XML. A case is red only if the exit status is."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from tapwalk.report.diff.changes import Kind
from tapwalk.report.diff.outputs import Diff, described, word_for
from tapwalk.report.junit import Case, junit_of


def diff_junit(diff: Diff, gates: Collection[str]) -> str:
    """Write a case for each change, and one that says whether both runs were whole."""
    return junit_of("tapwalk diff", diff.new.run.app, _cases(diff, gates))


def _cases(diff: Diff, gates: Collection[str]) -> Iterator[Case]:
    if_partial = "failure" if "partial" in gates else "skipped"
    yield Case(
        "diff", "both runs are whole", if_partial if diff.gaps else None, " ".join(diff.gaps)
    )
    if not diff.changes:
        yield Case("diff", "nothing changed", "skipped" if diff.gaps else None, diff.headline)
    failing = diff.failing(gates)
    for change in diff.changes:
        is_cure = (change.subject, change.kind) == ("finding", Kind.GONE)
        mark = "failure" if change in failing else None if is_cure else "skipped"
        name = f"{word_for(change)}: {described(change)}"
        yield Case(f"diff.{change.subject}s", name, mark, name)
