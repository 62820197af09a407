"""The map of the app, as JSON and as Graphviz DOT."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict

from tapwalk.report.model import Report
from tapwalk.store.folder import RunFolder
from tapwalk.store.records import Screen
from tapwalk.ui.action import Verb
from tapwalk.ui.text import one_line

_MOST_LABELS = 3


def graph_json(report: Report) -> str:
    return "".join(graph_json_parts(report))


def graph_json_parts(report: Report) -> Iterator[str]:
    folder = RunFolder(report.folder)
    yield f'{{\n "app": {_json(report.run.app)},\n "screens": '
    yield from _json_list(_entry(screen, folder) for screen in report.screens.values())
    yield ',\n "edges": '
    yield from _json_list(map(asdict, report.transitions))
    yield "\n}\n"


def _entry(screen: Screen, folder: RunFolder) -> dict[str, object]:
    picture = folder.screenshot(screen.id)
    return {
        "id": screen.id,
        "name": screen.name,
        "activity": screen.activity,
        "depth": screen.depth,
        "screenshot": str(picture.relative_to(folder.path)) if picture.exists() else None,
    }


def _json_list(values: Iterable[object]) -> Iterator[str]:
    """Yield a list of the document value by value, which `json` cannot do from an iterator."""
    before = "["
    for value in values:
        yield before + f"\n{_json(value)}".replace("\n", "\n  ")
        before = ","
    yield "[]" if before == "[" else "\n ]"


def _json(value: object) -> str:
    return json.dumps(value, indent=1, ensure_ascii=False)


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
