"""report.html: one page that needs nothing but the run's screenshots."""

from __future__ import annotations

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from statistics import fmean
from typing import Any

from markupsafe import Markup

from tapwalk.explore.map.flow_builder import FlowDraft
from tapwalk.explore.map.graph import Graph
from tapwalk.explore.map.ways import Ways
from tapwalk.report.coverage_gaps import Coverage
from tapwalk.report.drawing import Drawing
from tapwalk.report.model import PlayReport, Report
from tapwalk.report.pictures import Pictures, Still
from tapwalk.report.plot import Plot, plots_of
from tapwalk.report.templating import templates, tone_of
from tapwalk.report.tree import tree_of
from tapwalk.store.database import Store
from tapwalk.store.folder import RunFolder
from tapwalk.store.reasons import CHECKLIST_DONE
from tapwalk.store.records import Finding, Frame, Item, Outcome, PlayedStep, Status
from tapwalk.ui.action import Verb
from tapwalk.ui.text import counted

_WORST_FIRST = (Status.FAILED, Status.PENDING, Status.DONE, Status.SKIPPED)


def report_page(report: Report, files: str | None = None, back: str = "") -> str:
    """Render the report. `files` is the URL of the run's folder, or None to embed the pictures.

    `back` is the URL of the page that leads here, if there is one.
    """
    return "".join(report_parts(report, files, back))


def report_parts(report: Report, files: str | None, back: str = "") -> Iterator[str]:
    """Yield the page piece by piece, since that of a long run is tens of megabytes."""
    name = "play.html" if isinstance(report, PlayReport) else "exploration.html"
    with RunFolder(report.folder).open() as store, store.frozen():
        page = Page(report, store, Pictures(report.folder, store, files))
        template = templates().get_template(name)
        yield from template.generate(page=page, report=report, files=files, back=back)


def map_fragment(report: Report, files: str) -> Markup:
    """Render the map alone. The page around it must load map.css and map.js."""
    with RunFolder(report.folder).open() as store, store.frozen():
        page = Page(report, store, Pictures(report.folder, store, files))
        return Markup(templates().get_template("map.html").render(page=page, report=report))


@dataclass
class Page:
    """What the templates ask about a run."""

    report: Report
    store: Store
    pictures: Pictures

    def __post_init__(self) -> None:
        self.tree = tree_of(self.report)
        self.names = self.report.screen_names
        link = Markup('<a href="#screen-{}">{}</a>')
        self.links = {id: link.format(id, name) for id, name in self.names.items()}
        self.coverage = Coverage(self.report)
        self.folder = self.report.folder.absolute()
        self.findings_on = Counter(finding.screen for finding in self.report.findings)
        self.targets_of: defaultdict[str, list[str]] = defaultdict(list)
        for step in self.report.transitions:
            if step.action != Verb.BACK and step.target in self.names:
                self.targets_of[step.source].append(step.target)

    @property
    def verdict(self) -> tuple[str, str]:
        """The page's headline, and the tone that colours it."""
        report = self.report
        counts = {"new finding": len(report.new_findings), "unmet requirement": len(report.unmet)}
        if isinstance(report, PlayReport):
            counts = {f"{v} {report.unit}": report.verdicts[v] for v in report.TROUBLES} | counts
        troubles = ", ".join(counted(n, noun) for noun, n in counts.items() if n)
        if report.run.outcome is Outcome.RUNNING:
            return f"Still running{troubles and ': '}{troubles}", "info"
        if report.run.outcome is Outcome.INTERRUPTED:
            return f"Interrupted{troubles and ': '}{troubles}", "bad" if troubles else "warn"
        if troubles:
            return troubles, "bad"
        if isinstance(report, PlayReport):
            return "Passed", "good"
        if not report.screens:
            return "No screen was reached", "warn"
        headline = "No new findings" if report.findings else "No findings"
        is_whole = report.run.why == CHECKLIST_DONE and not report.too_deep
        return (headline, "good") if is_whole else (f"{headline}, in a partial run", "warn")

    @property
    def started(self) -> str:
        return time.strftime("%Y-%m-%d %H:%M %Z", time.localtime(self.report.run.started_at))

    @cached_property
    def drawing(self) -> Drawing:
        display = self.pictures.display(next(iter(self.tree), ""))
        is_wide = display.width > display.height or "://" in self.report.run.app
        return Drawing(self.tree.values(), is_wide=is_wide)

    @property
    def plots(self) -> list[Plot]:
        times = self.store.rows("select at from actions order by id")
        return plots_of(self.report, (at for (at,) in times))

    def actions(self) -> Iterator[tuple[Any, ...]]:
        """Yield the actions as bare rows, since there can be a hundred thousand of them."""
        columns = "id, at, purpose, verb, label, note, screen, result, led_to"
        return self.store.rows(f"select {columns} from actions order by id")

    def way_to(self, screen: str) -> FlowDraft:
        """Return the steps that `goto` plays first. The list is empty if no way is known."""
        return next(self._ways.to(screen), [])

    @cached_property
    def _ways(self) -> Ways:
        return Ways(self.store, Graph(self.store))

    def film_of(self, finding: Finding) -> list[tuple[str | None, Still | None]]:
        """Pair each step with its picture. A last pair with no step shows how they ended."""
        stills = [self.pictures.still(frame) for frame in finding.frames]
        film: list[tuple[str | None, Still | None]] = list(zip_longest(finding.steps, stills))
        return [(step, still) for step, still in film if step or still]

    def picture_of(self, finding: Finding) -> str | None:
        """Return the screen on which a finding showed, for when its steps have no pictures."""
        own = self.pictures.at(RunFolder(self.folder).picture_of(finding.id))
        still = None if own else self.pictures.still(Frame(finding.screen))
        return still.source if still else own

    @cached_property
    def probes_by_family(self) -> dict[str, Counter[Status]]:
        counts: defaultdict[str, Counter[Status]] = defaultdict(Counter)
        for probe in self.report.probes.values():
            counts[probe.family][probe.status] += 1
        return counts

    def tried_on(self, screen: str) -> float:
        return fmean([*self.report.items.column("status = 'done'", "screen = ?", screen)] or [1])

    def words_on(self, screen: str) -> str:
        return " | ".join(dict.fromkeys(self.report.items.column("label", "screen = ?", screen)))

    def items_on(self, screen: str) -> list[Item]:
        items = self.report.items.where("screen = ?", screen)
        return sorted(items, key=lambda item: _WORST_FIRST.index(tone_of(item)))

    def steps_of(self, row: int) -> Iterator[PlayedStep]:
        return self.store.select(PlayedStep, "row = ?", row)
