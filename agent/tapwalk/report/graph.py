"""The map of the app, as JSON and as Graphviz DOT."""

from __future__ import annotations

import json
from dataclasses import asdict

from tapwalk.report.model import Report
from tapwalk.store.folder import RunFolder
from tapwalk.ui.action import Verb
from tapwalk.ui.text import one_line

_MOST_LABELS = 3


def graph_json(report: Report) -> str:
    folder = RunFolder(report.folder)
    screens = []
    for screen in report.screens.values():
        picture = folder.screenshot(screen.id)
        screens.append(
            {
                "id": screen.id,
                "name": screen.name,
                "activity": screen.activity,
                "depth": screen.depth,
                "screenshot": str(picture.relative_to(folder.path)) if picture.exists() else None,
            }
        )
    document = {
        "app": report.run.app,
        "screens": screens,
        "edges": list(map(asdict, report.transitions)),
    }
    return json.dumps(document, indent=1, ensure_ascii=False) + "\n"


def graph_dot(report: Report) -> str:
    """Draw one arrow for each pair of screens. BACK is left out, as it would double every arrow."""
    arrows: dict[tuple[str, str], list[str]] = {}
    varying = set()
    for step in report.transitions:
        if step.action != "back":
            label = (
                step.label if step.action == "tap" else f"{Verb(step.action).spoken} {step.label}"
            )
            arrows.setdefault((step.source, step.target), []).append(one_line(label, 28))
            if step.varies:
                varying.add((step.source, step.target))
    lines = [
        f"digraph {_quoted(report.run.app)} {{",
        '  rankdir=LR; node [shape=box, style=rounded, fontname="sans-serif"];',
        '  edge [fontname="sans-serif", fontsize=10];',
    ]
    lines += [f"  {_quoted(s.id)} [label={_quoted(s.name)}];" for s in report.screens.values()]
    for place in sorted({target for _, target in arrows} - report.screens.keys()):
        colour = "red" if place in ("crash", "anr") else "gray50"
        lines.append(f"  {_quoted(place)} [shape=ellipse, color={colour}, fontcolor={colour}];")
    for (source, target), labels in arrows.items():
        if len(labels) > _MOST_LABELS:
            labels[_MOST_LABELS - 1 :] = [f"and {len(labels) - _MOST_LABELS + 1} more"]
        style = ", style=dashed" if (source, target) in varying else ""
        lines.append(f"  {_quoted(source)} -> {_quoted(target)} [label={_quoted(*labels)}{style}];")
    return "\n".join([*lines, "}"]) + "\n"


def _quoted(*lines: str) -> str:
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return '"' + "\\n".join(line.translate(escapes) for line in lines) + '"'
