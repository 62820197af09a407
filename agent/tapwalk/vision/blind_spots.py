"""Where a tree says nothing of what is drawn, and how the text read there joins the tree."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from tapwalk.ui.geometry import Rect
from tapwalk.ui.node import SEEN_TEXT, Node, Role
from tapwalk.ui.snapshot import Snapshot

# The share of its window that a node must cover: one made for drawing, and any other, which may
# just be empty.
_CANVAS_SHARE = 0.2
_PLAIN_SHARE = 0.5
_CANVASES = ("SurfaceView", "TextureView", "WebView", "FlutterView", "Canvas")
_MOST_COVERED = 0.1
_LINES_OF_A_FULL_PAGE = 8


def blind_spots(snapshot: Snapshot) -> list[Node]:
    """The largest nodes that fill much of the app's window with nothing in them to read."""
    if snapshot.front is None or not snapshot.in_app or snapshot.is_busy:
        return []
    window = snapshot.front.active
    telling = [node for node in window.walk() if _tells(node, window)]
    holders = {ancestor for node in telling for ancestor in (node, *node.ancestors())}
    spots: list[Node] = []
    for node in window.walk(unless=lambda node: node.parent not in holders):
        if node not in holders and _is_large(node, window):
            # A backdrop or a scrim lies behind or over things that the tree does show.
            covered = sum(other.bounds.clip(node.bounds).area for other in telling)
            if covered <= _MOST_COVERED * node.bounds.area and not _overlaps(node, spots):
                spots.append(node)
    return spots


def _tells(node: Node, window: Node) -> bool:
    if node.role not in (Role.GROUP, Role.WEB):
        return node.role is not Role.SCROLL and node.role is not Role.DRAWER_FRAME
    fills = node.bounds.area >= _PLAIN_SHARE * window.bounds.area
    return bool(node.wording or node.takes_touch) and node.role is not Role.WEB and not fills


def _is_large(node: Node, window: Node) -> bool:
    parts = list(node.walk())
    share = _CANVAS_SHARE if any(p.class_name.endswith(_CANVASES) for p in parts) else _PLAIN_SHARE
    return any(p.bounds.area >= share * window.bounds.area for p in parts if not p.children)


def _overlaps(node: Node, others: list[Node]) -> bool:
    return any(node.bounds.overlaps(other.bounds) for other in others)


def with_texts(snapshot: Snapshot, texts: dict[Node, list[tuple[str, Rect]]]) -> Snapshot:
    """The snapshot with these texts as controls inside their blind spots."""
    indexes = count(len(snapshot.nodes))

    def controls(spot: Node) -> Iterator[Node]:
        for text, bounds in texts[spot]:
            yield Node(SEEN_TEXT, bounds, Role.SEEN, text=text, clickable=True, index=next(indexes))

    def fill(spot: Node) -> Node:
        seen = tuple(controls(spot))
        reaches_bottom = any(node.bounds.bottom > spot.bounds.at(0, 0.85).y for node in seen)
        may_go_on = reaches_bottom and len(seen) >= _LINES_OF_A_FULL_PAGE
        return replace(
            spot, role=Role.CANVAS, children=seen, scrollable=spot.scrollable or may_go_on
        )

    return _rebuilt(snapshot, {spot: fill(spot) for spot in texts if texts[spot]})


def with_failure(snapshot: Snapshot, spots: list[Node], reason: str) -> Snapshot:
    """The snapshot with its blind spots marked as unread, so that they do not pass for empty."""
    return _rebuilt(
        snapshot,
        {spot: replace(spot, role=Role.UNREAD, description=reason, children=()) for spot in spots},
    )


def _rebuilt(snapshot: Snapshot, changes: dict[Node, Node]) -> Snapshot:
    def rebuild(node: Node) -> Node:
        return changes.get(node) or replace(node, children=tuple(map(rebuild, node.children)))

    if not changes or snapshot.front is None:
        return snapshot
    return replace(snapshot, front=replace(snapshot.front, root=rebuild(snapshot.front.root)))
