"""The closing summary of a run."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from rich.console import Console
from rich.text import Text

from tapwalk.drive.progress import duration
from tapwalk.report.data import sentence_on
from tapwalk.report.known import fingerprints_to_list
from tapwalk.report.markdown import tally
from tapwalk.report.model import PlayReport, Report
from tapwalk.store.reasons import Reason, kind_of
from tapwalk.store.records import Outcome, Status
from tapwalk.ui.text import counted

_VERDICTS: dict[str, tuple[str, str]] = {
    "passed": ("Passed", "bold green"),
    "failed": ("Failed", "bold red"),
    Outcome.COMPLETE: ("Complete", "bold green"),
    Outcome.BUDGET: ("Stopped", "bold yellow"),
    Outcome.RUNNING: ("Running", "bold"),
    Outcome.INTERRUPTED: ("Interrupted", "bold red"),
}
_NOT_FRESH = (
    "A flow that was replayed on the run's own data may not fail on fresh data. To check that, "
    "set findings.reset_command or findings.clear_data."
)
_ACCEPTED_LOOSELY = (
    "    its plain fingerprint would accept another bug in its place, so list the exact one instead"
)
_MOST_REASONS = 4
_MOST_ROWS = 10
_MOST_CHANGES = 5
_MOST_VARIANTS = 5


def print_summary(report: Report, console: Console) -> None:
    outcome = report.outcome if isinstance(report, PlayReport) else report.run.outcome
    (verdict, style), why = _VERDICTS[outcome], report.why
    if outcome is Outcome.COMPLETE and report.unmet:
        (verdict, style), why = _VERDICTS["failed"], counted(len(report.unmet), "unmet requirement")
    console.print(Text.assemble("\n", (verdict, style), f": {why.rstrip('.')}.\n"))
    for name, value in _play_facts(report) if isinstance(report, PlayReport) else _facts(report):
        console.print(Text.assemble((f"  {name:<11}", "dim"), value))
    for unmet in report.unmet:
        console.print(Text.assemble(("\n  not met  ", "bold red"), unmet))
    for finding in report.findings:
        is_known = finding.id in report.known
        heading = f"\n  {'known ' if is_known else ''}{finding.kind} ×{len(finding.actions)}  "
        style = "yellow" if is_known else "bold red"
        names = " ".join(fingerprints_to_list(finding))
        console.print(Text.assemble((heading, style), finding.error, (f"  {names}", "dim")))
        for each in finding.variants[1 : _MOST_VARIANTS + 1]:
            console.print(Text(f"    also after {each.trigger}: {each.error}"))
        if is_known and finding.variants and not set(names.split()) <= set(report.listed):
            console.print(Text(_ACCEPTED_LOOSELY, "dim"))
        if isinstance(report, PlayReport) and (rows := report.rows_of(finding)):
            more = f" and {len(rows) - 1:,} more" if rows[1:] else ""
            console.print(Text(f"    in {report.place_of(rows[0])}{more}"))
        console.print(Text(f"    {report.folder / 'findings' / finding.id}.md"))
        if finding.flow:
            console.print(Text(f"    {report.verdict_on(finding)}", "dim"))
            console.print(Text(f"    {report.replay_command(finding)}"))
            if needed := report.needed_to_replay(finding):
                console.print(Text(f"    {needed}", "dim"))
    console.print()
    if any(finding.reproduced and not finding.on_fresh_data for finding in report.findings):
        console.print(Text(_NOT_FRESH))
    if (page := report.folder / "report.html").exists():
        beside = "results.csv" if isinstance(report, PlayReport) else "checklist.md"
        console.print(Text(f"Open {page}; {beside} is beside it."))
    if report.run.outcome is Outcome.COMPLETE and report.new_findings:
        console.print(Text(f"To accept the new findings: {report.accept_command()}"))
    if report.run.outcome is not Outcome.COMPLETE:
        console.print(Text(f"Carry on with: {report.command('resume', report.folder.absolute())}"))


def _play_facts(report: PlayReport) -> Iterator[tuple[str, str]]:
    run, play = report.run, report.play
    yield (
        "Folder" if play.is_of_folder else "Flow",
        f"{Path(play.flow).name} on {run.app or 'no app'}, {report.device_names}",
    )
    counts = [f"{count} {verdict}" for verdict, count in report.verdicts.items()]
    counts += [f"{len(report.pending)} pending"] if report.pending else []
    yield f"{report.unit.title()}s", f"{play.total}: {', '.join(counts)}"
    yield "Actions", f"{report.actions} in {duration(run.seconds)}"
    if report.conditionals:
        clicks = sum(step.clicks or 0 for step in report.conditionals)
        steps = counted(len(report.conditionals), "conditional step")
        yield "Clicked", f"{counted(clicks, 'time')}, in {steps}"
        for note, count in Counter(s.note for s in report.conditionals if not s.timed_out).items():
            yield "", f"{count} × stopped early: {note}"
    troubled = [row for row in report.rows if row.message]
    for row in troubled[:_MOST_ROWS]:
        place = f"step {row.step}, " if row.step else ""
        picture = row.picture and f"\n{'':13}{report.folder / row.picture}"
        name = f"{report.name_of(row)} " if play.is_of_folder else ""
        name = f"on line {row.line}, " if play.csv else name
        yield (
            f"{report.unit.title()} {row.id}",
            f"{name}{row.verdict}: {place}{row.message}{picture}",
        )
    if len(troubled) > _MOST_ROWS:
        yield "", f"and {len(troubled) - _MOST_ROWS} more rows that did not pass"
    yield "Findings", _findings(report)


def _facts(report: Report) -> Iterator[tuple[str, str]]:
    run, counts, clicks = report.run, report.counts, report.clicks
    devices = report.device_names
    yield "App", f"{run.app} {run.app_version} on {devices}"
    transitions = counted(len(report.transitions), "transition")
    yield "Screens", f"{len(report.screens)}, joined by {transitions}"
    if report.activity_tally:
        yield "Activities", report.activity_tally
    yield "Elements", tally(counts)
    skipped = Counter(
        "guarded" if Reason.GUARDED in kind_of(reason) else reason
        for reason in report.items.column("reason", "status = ?", Status.SKIPPED)
    )
    for place, (reason, count) in enumerate(skipped.most_common(_MOST_REASONS)):
        yield "" if place else "Skipped", f"{count} × {reason}"
    capped = Counter(i.reason for i in report.items.where("tries > 1") if i.verb.is_scroll)
    for reason, count in capped.items():
        if reason:
            yield "Lists", f"{count} × {reason}"
    if report.probes:
        yield "Probes", tally(report.probe_counts)
        reasons = Counter(p.reason for p in report.probes.values() if p.status is Status.SKIPPED)
        yield from (("", f"{count} × {reason}") for reason, count in reasons.most_common(2))
    yield "Actions", f"{report.actions} in {duration(run.seconds)}"
    if clicks.attempted:
        success = (clicks.landed + clicks.fallback) / clicks.attempted
        misses = f"{clicks.fallback} by gesture fallback, {clicks.stale} stale"
        yield "Clicks", f"{clicks.attempted}: {success:.1%} success, {misses}"
    if checks := Counter(remark.checker for remark in report.remarks):
        yield "Remarks", ", ".join(f"{count} on {check}" for check, count in checks.items())
    for language in report.unread_languages:
        yield "Language", f"the guard cannot read {language}, so it was strict on those screens"
    for place, trouble in enumerate(report.form_troubles[:_MOST_ROWS]):
        yield "" if place else "Forms", trouble
    if len(report.form_troubles) > _MOST_ROWS:
        yield "", f"and {len(report.form_troubles) - _MOST_ROWS} more, in checklist.md"
    if report.data:
        yield "Data", report.data.tally
    for change in report.data.not_put_back[:_MOST_CHANGES]:
        yield "", sentence_on(change)
    if report.suspected:
        yield "Suspected", f"{counted(report.suspected, 'bug')} among the remarks, not replayed"
    if run.outages:
        yield "Outages", f"a device failed {counted(run.outages, 'time')}; see tapwalk.log"
    for place, login in enumerate(report.logins):
        yield "" if place else "Before", f"{login.id}: passed {counted(login.passes, 'time')}"
    for place, handler in enumerate(report.handlers):
        trouble = handler.why and f"; it has failed: {handler.why}"
        played = f"played {counted(handler.plays, 'time')}{trouble}"
        yield "" if place else "Handlers", f"{handler.id}: {played}"
    for place, setup in enumerate(report.setups):
        has_passed = setup.passed_on and not setup.why
        yield "" if place else "Set-up", f"{setup.id}: {'passed' if has_passed else 'did not pass'}"
    for place, (rule, count) in enumerate(report.rule_matches.items()):
        yield "" if place else "Rules", f"{rule}: matched {count or 'nothing'}"
    yield "Findings", _findings(report)


def _findings(report: Report) -> str:
    total, new = len(report.findings), len(report.new_findings)
    return str(total or "none") if new == total else f"{total}: {new} new, {total - new} known"
