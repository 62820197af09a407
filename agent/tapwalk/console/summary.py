"""The closing summary of a run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from shlex import quote

from rich.console import Console
from rich.text import Text

from tapwalk.drive.reading import GUARDED
from tapwalk.report.model import Report
from tapwalk.store.records import Outcome, Status

_VERDICTS = {
    Outcome.COMPLETE: ("Complete", "bold green"),
    Outcome.BUDGET: ("Stopped", "bold yellow"),
    Outcome.RUNNING: ("Running", "bold"),
    Outcome.INTERRUPTED: ("Interrupted", "bold red"),
}
_MOST_REASONS = 4


def duration(seconds: float) -> str:
    minutes, whole = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{whole:02}" if hours else f"{minutes}:{whole:02}"


def print_summary(report: Report, console: Console) -> None:
    verdict, style = _VERDICTS[report.run.outcome]
    console.print(Text.assemble("\n", (verdict, style), f": {report.run.why.rstrip('.')}.\n"))
    for name, value in _facts(report):
        console.print(Text.assemble((f"  {name:<10}", "dim"), value))
    for finding in report.findings:
        heading = f"\n  {finding.kind} ×{len(finding.actions)}  "
        console.print(Text.assemble((heading, "bold red"), finding.error))
        console.print(Text(f"    {report.folder / 'findings' / finding.id}.md"))
    console.print()
    if (report.folder / "graph.dot").exists():
        console.print(
            Text(f"Open {report.folder / 'checklist.md'}; the map is graph.dot beside it.")
        )
    if report.run.outcome is not Outcome.COMPLETE:
        console.print(Text(f"Carry on with: tapwalk resume {quote(str(report.folder))}"))


def _facts(report: Report) -> Iterator[tuple[str, str]]:
    run, counts, clicks = report.run, report.counts, report.clicks
    devices = report.device_names
    yield "App", f"{run.app} {run.app_version} on {devices}"
    yield "Screens", f"{len(report.screens)}, joined by {len(report.transitions)} transitions"
    order = (Status.DONE, Status.SKIPPED, Status.FAILED, Status.PENDING)
    yield "Elements", f"{len(report.items)}: " + ", ".join(f"{counts[s]} {s}" for s in order)
    skipped = Counter(
        "guarded" if item.reason.startswith(GUARDED) else item.reason
        for item in report.items.values()
        if item.status is Status.SKIPPED
    )
    for place, (reason, count) in enumerate(skipped.most_common(_MOST_REASONS)):
        yield "" if place else "Skipped", f"{count} × {reason}"
    capped = Counter(i.reason for i in report.items.values() if i.verb.is_scroll and i.tries > 1)
    for reason, count in capped.items():
        if reason:
            yield "Lists", f"{count} × {reason}"
    yield "Actions", f"{report.actions} in {duration(run.seconds)}"
    if clicks.attempted:
        success = (clicks.landed + clicks.fallback) / clicks.attempted
        yield (
            "Clicks",
            f"{clicks.attempted}: {success:.1%} success, "
            f"{clicks.fallback} by gesture fallback, {clicks.stale} stale",
        )
    if run.outages:
        yield "Outages", f"{run.outages} times a device stopped answering; see tapwalk.log"
    for place, (rule, count) in enumerate(report.rule_matches.items()):
        yield "" if place else "Rules", f"{rule}: matched {count or 'nothing'}"
    yield "Findings", str(len(report.findings) or "none")
