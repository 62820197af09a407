"""A comparison as text, as JSON and as a page, and whether it fails a job."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from tapwalk.errors import InputError
from tapwalk.report.diff.changes import Change, Kind, changes_between
from tapwalk.report.diff.gaps import gaps_in, untried_traps
from tapwalk.report.model import Report
from tapwalk.report.pictures import Pictures
from tapwalk.report.reader import read_report
from tapwalk.report.templating import templates
from tapwalk.store.folder import RunFolder
from tapwalk.ui.text import counted

_OF_FINDINGS = {Kind.ADDED: "new", Kind.GONE: "no longer seen"}
_DOUBTS = (Kind.NOT_REACHED, Kind.NEWLY_REACHED)


@dataclass(frozen=True)
class Diff:
    """The `changes` between the `old` run and the `new` one, which are both `Report`s.

    Each change has a `kind`, `subject`, `name`, `screen` and `detail`. `text`, `summary` and `page`
    return formats of `tapwalk diff`. `gaps` says what could not be compared.
    """

    old: Report
    new: Report
    changes: list[Change]

    def failing(self, gates: Collection[str]) -> list[Change]:
        """Return the changes that should fail a job.

        `gates` lists kinds of change. It can also hold "findings", for those that are new and not
        known.
        """
        return [
            change
            for change in self.changes
            if (change.subject != "finding" and change.kind in gates)
            or (
                (change.subject, change.kind) == ("finding", Kind.ADDED)
                and "findings" in gates
                and change.fingerprint not in self.new.known
            )
        ]

    @property
    def headline(self) -> str:
        doubts = sum(change.kind in _DOUBTS for change in self.changes)
        sure = len(self.changes) - doubts
        headline = counted(sure, "change") if sure else "No changes"
        if self.gaps:
            headline += " in a partial comparison"
        return f"{headline}, and {doubts} that only one run reached" if doubts else headline

    @cached_property
    def gaps(self) -> list[str]:
        """A sentence for each reason why the runs could be compared only in part."""
        return [*gaps_in(self.old, "old"), *gaps_in(self.new, "new")]

    @property
    def traps(self) -> list[str]:
        """The controls that the new run left untried as traps of its `--from` run."""
        return untried_traps(self.new)

    def summary(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        runs = {
            side: {"run": str(r.folder), "app_version": r.run.app_version, "outcome": r.run.outcome}
            for side, r in (("old", self.old), ("new", self.new))
        }
        changes = [asdict(change) | {"kind": word_for(change)} for change in self.changes]
        left_out = {"traps": self.traps, "gaps": self.gaps}
        return {"app": self.new.run.app, **runs, "changes": changes, **left_out}

    def text(self) -> str:
        lines = [f"{self.headline}."]
        for change in sorted(self.changes, key=lambda change: change.kind in _DOUBTS):
            lines.append(f"  {word_for(change):<15}{change.subject:<8} {described(change)}")
        return "\n".join([*lines, *self.gaps]) + "\n"

    def page(self) -> str:
        """Render the HTML page. It embeds its pictures, since they come from two folders."""
        groups = defaultdict(list)
        for change in sorted(self.changes, key=lambda change: change.kind in _DOUBTS):
            groups[change.old_screen, change.new_screen].append(change)
        render = templates().get_template("diff.html").render
        with RunFolder(self.old.folder).open() as old, RunFolder(self.new.folder).open() as new:
            pictures = [Pictures(self.old.folder, old, None), Pictures(self.new.folder, new, None)]
            return render(
                diff=self, groups=groups, pictures=pictures, word_for=word_for, doubts=_DOUBTS
            )


def described(change: Change) -> str:
    place = f" on {change.screen}" if change.screen and change.subject != "screen" else ""
    return f'"{change.name}"{place}{change.detail and ": "}{change.detail}'


def word_for(change: Change) -> str:
    return (
        _OF_FINDINGS.get(change.kind, change.kind) if change.subject == "finding" else change.kind
    )


def diff(old: Path | str, new: Path | str) -> Diff:
    """Compare two runs of one app, as `tapwalk diff` does."""
    before, after = read_report(old), read_report(new)
    apps = (before.run.app, after.run.app)
    if apps[0] != apps[1] and not all("://" in app for app in apps):  # a site can move
        raise InputError(f"{old} is a run of {apps[0]}, and {new} of {apps[1]}.")
    return Diff(before, after, changes_between(before, after))
