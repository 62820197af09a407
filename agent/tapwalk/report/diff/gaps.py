"""What a comparison leaves out. With any gap, the lack of changes proves little."""

from __future__ import annotations

from collections.abc import Iterator

from tapwalk.report.model import PlayReport, Report
from tapwalk.store.reasons import Reason, kind_of
from tapwalk.store.records import Outcome, Status
from tapwalk.ui.text import counted


def gaps_in(report: Report, side: str) -> Iterator[str]:
    """Yield a sentence for each way in which the old or the new run saw only part of the app."""
    if isinstance(report, PlayReport):
        yield f"The {side} run played a flow and has no map, so only findings were compared."
    if report.run.outcome is not Outcome.COMPLETE:
        why = report.run.why.rstrip(".") or "it is still running"
        pending = report.counts[Status.PENDING]
        untried = f" It left {counted(pending, 'element')} untried." if pending else ""
        yield f"The {side} run is partial: {why}.{untried}"
    if report.too_deep:
        yield f"The {side} run left {counted(report.too_deep, 'element')} beyond its depth limit."
    for lack in report.unmet:
        yield f"The {side} run did not meet a requirement: {lack.rstrip('.')}."
    if traps := untried_traps(report):
        yield f"The {side} run left traps untried, so they were not compared: {', '.join(traps)}."


def untried_traps(report: Report) -> list[str]:
    items = (item for item in report.items.values() if Reason.EARLIER_TRAP in kind_of(item.reason))
    return [f'"{item.label}" on {report.screen_names[item.screen]}' for item in items]
