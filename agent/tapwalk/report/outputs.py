"""The report formats, and the files that every run leaves in its folder."""

from __future__ import annotations

import json
from collections.abc import Callable

from tapwalk.report.graph import graph_dot, graph_json
from tapwalk.report.markdown import checklist, finding_page
from tapwalk.report.model import Report
from tapwalk.store.folder import RunFolder


def summary_json(report: Report) -> str:
    """The summary that `--json` prints, with the map and the checklist."""
    checklist = [
        {
            "screen": item.screen,
            "action": item.verb,
            "label": item.label,
            "stable_id": item.stable_id,
            "by_sight": item.is_by_sight,
            "status": item.status,
            "reason": report.reason(item) or None,
            "result": item.result,
        }
        for item in report.items.values()
    ]
    document = report.summary() | {"graph": json.loads(graph_json(report)), "checklist": checklist}
    return json.dumps(document, indent=1, ensure_ascii=False) + "\n"


FORMATS: dict[str, Callable[[Report], str]] = {
    "markdown": checklist,
    "json": summary_json,
    "dot": graph_dot,
}


def write_outputs(report: Report) -> None:
    files = {
        "checklist.md": checklist(report),
        "graph.json": graph_json(report),
        "graph.dot": graph_dot(report),
    }
    files |= {f"findings/{found.id}.md": finding_page(report, found) for found in report.findings}
    folder = RunFolder(report.folder)
    for name, text in files.items():
        folder.write(folder.path / name, text.encode())
