"""`tapwalk report --format recording`: exports an Android run for the virtual phone to play."""

from __future__ import annotations

import json
import logging
import re
from typing import Any

from tapwalk import api
from tapwalk.api import Move, Node, Report, Role, State
from tapwalk_plugins.phone.recording import MAX_STATES
from tapwalk_plugins.phone.screen.dump import hierarchy
from tapwalk_plugins.phone.screen.geometry import Display, Rect
from tapwalk_plugins.phone.screen.views import View, Window
from tapwalk_plugins.phone.system.parts import SYSTEM_UI

log = logging.getLogger(__name__)

_NEWEST_API, _DEEPEST = 35, 200
_SAME_IN_BOTH = (
    *("text", "resource_id", "description", "hint", "clickable", "long_clickable", "checkable"),
    *("checked", "scrollable", "selected", "focused", "password", "enabled"),
)


def recording_of(report: Report) -> dict[str, bytes]:
    if not re.fullmatch(r"[\w.]+", report.run.app):
        raise api.InputError(f"{report.folder} is not a run of an Android app.")
    every = api.read_states(report)
    states = [state for state in every if state.is_reachable]
    if not states:
        raise api.InputError(f"{report.folder} has no screens to make a recording of.")
    if len(states) > MAX_STATES:
        raise api.InputError(f"{report.folder} has over {MAX_STATES:,} states, which is too many.")
    if lost := report.screens.keys() - {state.screen.id for state in states}:
        names = ", ".join(sorted(report.screen_names[screen] for screen in lost)[:10])
        log.warning("No recorded move leads to these screens: %s", names)
    document = {
        "package": report.run.app,
        "version": (report.run.app_version.split() or ["1.0"])[0],
        "start": states[0].id,
        "states": {state.id: _described(state, report) for state in states},
    }
    files = {"recording.json": json.dumps(document, indent=1).encode()}
    for state in states:
        files[f"states/{state.id}.xml"] = _dump(state).encode()
        if state.picture:
            files[f"states/{state.id}.jpg"] = state.picture.read_bytes()
    return files


def _described(state: State, report: Report) -> dict[str, Any]:
    shown = state.snapshot
    assert shown.front is not None
    in_tree = [node for node in shown.nodes if node.role is not Role.SEEN]
    ordinals = {node: ordinal for ordinal, node in enumerate(in_tree)}
    return {
        "activity": f"{shown.front.package}/{shown.activity or '.MainActivity'}",
        "screen": report.screen_names[state.screen.id],
        "moves": [
            _move(move, ordinals)
            for move in state.moves.values()
            if move.to != state.id or not move.node
        ],
    }


def _move(move: Move, ordinals: dict[Node, int]) -> dict[str, Any]:
    written: dict[str, Any] = {"on": move.verb, "to": move.to}
    if move.node:
        written |= (
            {"node": ordinals[move.node]} if move.node in ordinals else {"box": move.node.bounds}
        )
    return written | ({"error": move.error} if move.error else {})


def _dump(state: State) -> str:
    front, display = state.snapshot.front, state.snapshot.display
    assert front is not None and display is not None
    roots = [_view(front.root, front.package)]
    if not state.picture and front.root.bounds[2:] != display[2:]:
        # Without a picture, the dump sets the display's size, so add a node at the bottom edge.
        corner = Rect(0, display.bottom - 1, display.right, display.bottom)
        roots.append(View("android.widget.FrameLayout", corner, package=SYSTEM_UI))
    rotation = int(display.width > display.height)
    window = Window(front.package, Display(display.width, display.height, rotation), roots)
    return hierarchy([(window, root) for root in roots], rotation, _NEWEST_API, _DEEPEST)


def _view(node: Node, package: str, index: int = 0) -> View:
    in_tree = (child for child in node.children if child.role is not Role.SEEN)
    children = [_view(child, package, place) for place, child in enumerate(in_tree)]
    view = View(node.class_name, Rect(*node.bounds), children, package=package, index=index)
    for name in _SAME_IN_BOTH:
        setattr(view, name, getattr(node, name))
    if node.role is Role.UNREAD:
        view.description = ""  # it holds an OCR error, which is not part of the app
    return view
