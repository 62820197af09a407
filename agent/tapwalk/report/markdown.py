"""checklist.md, and a page for each finding."""

from __future__ import annotations

import re
import time
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from tapwalk.report.data import sentence_on
from tapwalk.report.model import PlayReport, Report
from tapwalk.store.records import Family, Finding, Item, Screen, Status
from tapwalk.ui.action import Verb

_HEADINGS = {
    Status.DONE: "✅ Completed",
    Status.PENDING: "⏳ Pending",
    Status.SKIPPED: "⏭️ Skipped",
    Status.FAILED: "❌ Failed",
}
_MARKUP = re.compile(r"[\\`*\[\]|~]|(?<![^\W_])_|_(?![^\W_])|:(?=//)")


@lru_cache(maxsize=4096)
def escape(text: str) -> str:
    """Escape an app's text, so that it cannot become a link, a picture, a tag or emphasis."""
    plain = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return _MARKUP.sub(r"\\\g<0>", " ".join(plain.split()))


def percent(part: int, whole: int) -> int:
    """Round down, so that 100% means all."""
    return 100 * part // whole if whole else 100


def checklist(report: Report) -> str:
    return "".join(checklist_parts(report))


def checklist_parts(report: Report) -> Iterator[str]:
    sections = (_section(report, screen) for screen in report.screens.values())
    parts = chain([_header(report)], sections, [_probes(report)])
    return (f"{line}\n" for lines in parts for line in lines)


def _header(report: Report) -> Iterator[str]:
    run, counts, total = report.run, report.counts, len(report.items)
    devices = report.device_names
    facts = {
        "Started": time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(run.started_at)),
        "Total Screens": len(report.screens),
        **({"Activities Seen": report.activity_tally} if report.activity_tally else {}),
        "Total Elements": total,
        "Completed": f"{counts[Status.DONE]} ({percent(counts[Status.DONE], total)}%)",
        "Skipped": counts[Status.SKIPPED],
        "Failed": counts[Status.FAILED],
        "Pending": counts[Status.PENDING],
        "Probes": tally(report.probe_counts) if report.probes else "none",
        "Outcome": escape(": ".join(filter(None, [run.outcome, run.why]))),
        "Actions": f"{report.actions}, over {len(report.transitions)} distinct transitions",
        "App Version": escape(run.app_version) or "unknown",
        "Device": escape(devices),
    }
    yield f"# Exploration Checklist: {escape(run.app)}\n"
    yield from (f"**{name}:** {value}" for name, value in facts.items())
    yield f"\nPercentages are of the {total} elements found, and say nothing of screens never seen."
    if report.unmet:
        yield "\n## Not Met"
        yield from (f"- {escape(unmet)}" for unmet in report.unmet)
    if report.findings:
        yield "\n## Findings"
        for found in report.findings:
            known = ", known" if found.id in report.known else ""
            times = f"{found.kind}, {len(found.actions)}×{known}"
            yield f"- [{escape(found.error)}](findings/{found.id}.md) ({times})"
    if report.remarks:
        yield "\n## Remarks"
        for remark in report.remarks:
            screen = report.screen_names.get(remark.screen, "")
            yield f"- {escape(f'{screen}: {remark.message} ({remark.checker})')}"
    if report.unseen_activities:
        yield "\n## Activities Not Seen"
        yield from (f"- {escape(name)}" for name in report.unseen_activities)
    if report.form_troubles:
        yield "\n## Forms"
        yield from (f"- {escape(trouble)}" for trouble in report.form_troubles)
    if data := report.data:
        yield f"\n## The App's Data\nThe run {data.tally}.\n"
        yield from (f"- {escape(sentence_on(change))}" for change in data.changed + data.unsaved)
        yield from (f'- Made "{escape(each.name)}"' for each in data.made)
        yield from (f"- {escape(request)} ({n}×)" for request, n in data.requests.items())
    if report.rule_matches:
        yield "\n## Your Rules"
        yield from (f"- {escape(rule)}: matched {n}" for rule, n in report.rule_matches.items())
    if report.permissions:
        yield "\n## Permissions"
        yield from (f"- {escape(answer)}" for answer in dict.fromkeys(report.permissions))


def _section(report: Report, screen: Screen) -> Iterator[str]:
    items = list(report.items.where("screen = ?", screen.id))
    done = sum(item.status is Status.DONE for item in items)
    yield f"\n## Screen: {escape(screen.name)} ({screen.id[:8]}...)"
    yield f"**Progress:** {done}/{len(items)} ({percent(done, len(items))}%)"
    for status, heading in _HEADINGS.items():
        listed = [item for item in items if item.status is status]
        if listed or status in (Status.DONE, Status.PENDING):
            yield f"\n### {heading} ({len(listed)})"
            yield from (_line(report, item) for item in listed)


def _probes(report: Report) -> Iterator[str]:
    for family in Family:
        if counts := Counter(report.probes.column("status", "family = ?", family)):
            yield f"\n## Probes: {family.replace('_', ' ')} ({tally(counts)})"
        for probe in report.probes.where("family = ?", family):
            line = " - ".join(
                filter(
                    None,
                    [f"{report.screen_names[probe.screen]}: {probe.label}", report.reason(probe)],
                )
            )
            yield f"- [{'x' if probe.status is Status.DONE else ' '}] {escape(line)}"


def tally(counts: Counter[Status]) -> str:
    order = (Status.DONE, Status.SKIPPED, Status.FAILED, Status.PENDING)
    return f"{counts.total()}: " + ", ".join(f"{counts[status]} {status}" for status in order)


def _line(report: Report, item: Item) -> str:
    box = "x" if item.status is Status.DONE else " "
    notes = [] if item.verb is Verb.TAP else [item.verb.spoken.removesuffix(" into")]
    notes += ["found by sight"] if item.is_by_sight else []
    if item.result:
        elsewhere = item.led_to not in (item.screen, "")
        known = report.screens.get(item.led_to)
        is_fault = item.result in ("crash", "anr")
        place = known.name if known else item.led_to
        notes.append(f"leads to {place}" if elsewhere and not is_fault else item.result)
    notes += filter(None, [report.reason(item)])
    line = f"- [{box}] {escape(item.label)} ({escape(item.kind)}) - UUID: {item.id[:8]}..."
    return f"{line} - {escape('; '.join(notes))}" if notes else line


def finding_page(report: Report, finding: Finding) -> str:
    causes = "Rows" if isinstance(report, PlayReport) else "Actions"
    lines = [
        f"# {finding.kind.upper() if finding.kind == 'anr' else finding.kind.title()}: "
        + escape(finding.error),
        f"\nFingerprint `{finding.id}`. Count: {len(finding.actions)}. "
        f"{causes} in tapwalk.log: {', '.join(f'#{number}' for number in finding.actions[:20])}.",
        "\n## Steps\n",
        *(f"{n}. {escape(step)}" for n, step in enumerate(finding.steps, start=1)),
    ]
    if finding.flow:
        verdict = report.verdict_on(finding)
        lines.append(f"\nIt was {escape(verdict)}.\n\n    {report.replay_command(finding)}")
    if finding.variants:
        lines.append("\n## Messages and triggers\n")
        lines += [
            f"- `{each.fingerprint}`, after {escape(each.trigger)}: {escape(each.error)}"
            for each in finding.variants
        ]
    picture = report.picture_of(finding)
    if picture.exists():
        lines.append(f"\n![The last screen](../{picture.relative_to(report.folder)})")
    lines += ["\n## Trace\n", *(f"    {line}" for line in finding.trace.splitlines())]
    if finding.log:
        lines += ["\n## The app's log\n", *(f"    {line}" for line in finding.log.splitlines())]
    return "\n".join(lines) + "\n"
