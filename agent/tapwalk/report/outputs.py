"""The report formats, and the files that every run leaves in its folder."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import partial

from tapwalk.report.graph import graph_dot, graph_json, graph_json_parts
from tapwalk.report.html import report_page, report_parts
from tapwalk.report.junit import junit
from tapwalk.report.markdown import checklist, checklist_parts, finding_page
from tapwalk.report.model import PlayReport, Report
from tapwalk.report.rows import results_csv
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
    document["probe_list"] = [
        {"family": probe.family, "screen": probe.screen, "label": probe.label}
        | {"status": probe.status, "reason": report.reason(probe) or None}
        for probe in report.probes.values()
    ]
    return json.dumps(document, indent=1, ensure_ascii=False) + "\n"


FORMATS: dict[str, Callable[[Report], str]] = {
    "html": report_page,
    "markdown": checklist,
    "json": summary_json,
    "junit": junit,
    "dot": graph_dot,
}


def write_outputs(report: Report) -> None:
    folder = RunFolder(report.folder)
    if isinstance(report, PlayReport):
        writers = {"results.csv": partial(results_csv, report), "junit.xml": partial(junit, report)}
    else:
        folder.write(folder.path / "checklist.md", checklist_parts(report))
        folder.write(folder.path / "graph.json", graph_json_parts(report))
        writers = {"graph.dot": partial(graph_dot, report), "junit.xml": partial(junit, report)}
    for found in report.findings:
        writers[f"findings/{found.id}.md"] = partial(finding_page, report, found)
        if found.flow:
            writers[f"findings/{found.id}.toml"] = partial(str, found.flow)
    for name, write in writers.items():
        folder.write(folder.path / name, write().encode())
    folder.write(folder.path / "report.html", report_parts(report, files=""))
