"""Finds the areas of a screen that have no tree, and adds what OCR reads there as nodes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from tapwalk.ui.node import SEEN_TEXT, Node, Role
from tapwalk.ui.snapshot import Snapshot
from tapwalk.ui.vocabulary import DISMISS
from tapwalk.vision.chains import chains, is_wrapped
from tapwalk.vision.engine import TextLine

# The share of its window that a node must cover: one made for drawing, and any other, which may
# just be empty.
_CANVAS_SHARE = 0.2
_PLAIN_SHARE = 0.5
_CANVASES = ("SurfaceView", "TextureView", "WebView", "FlutterView", "Canvas")
_MOST_COVERED = 0.1
_MOST_LINES_OF_A_LABEL = 4
_LINES_OF_A_FULL_PAGE = 8


def blind_spots(snapshot: Snapshot) -> list[Node]:
    """Return the largest nodes that fill much of the app's window and contain nothing readable."""
    if snapshot.front is None or not snapshot.in_app or snapshot.is_busy:
        return []
    window = snapshot.front.active
    telling = [node for node in window.walk() if _tells(node, window)]
    holders = {ancestor for node in telling for ancestor in (node, *node.ancestors())}
    spots: list[Node] = []
    for node in window.walk(unless=lambda node: node.parent not in holders):
        if node not in holders and _is_large(node, window, with_images=not telling):
            # A backdrop or a scrim lies behind or over things that the tree does show.
            covered = sum(other.bounds.clip(node.bounds).area for other in telling)
            is_scrim = covered and node.clickable and DISMISS.find(node.wording)
            is_bare = covered <= _MOST_COVERED * node.bounds.area and not is_scrim
            if is_bare and not _overlaps(node, spots):
                spots.append(node)
    return spots


def _tells(node: Node, window: Node) -> bool:
    fills = node.bounds.area >= _PLAIN_SHARE * window.bounds.area
    if node.role is Role.UNREAD:  # the device could not get its tree
        return False
    if node.role is Role.IMAGE:
        return bool(node.wording) or not fills
    if node.role not in (Role.GROUP, Role.WEB):
        return node.role is not Role.SCROLL and node.role is not Role.DRAWER_FRAME
    return bool(node.wording or node.takes_touch) and node.role is not Role.WEB and not fills


def _is_large(node: Node, window: Node, *, with_images: bool) -> bool:
    # Beside other things, a large picture is a photograph or a background.
    parts = [part for part in node.walk() if with_images or part.role is not Role.IMAGE]
    share = _CANVAS_SHARE if any(p.class_name.endswith(_CANVASES) for p in parts) else _PLAIN_SHARE
    return any(p.bounds.area >= share * window.bounds.area for p in parts if not p.children)


def _overlaps(node: Node, others: list[Node]) -> bool:
    return any(node.bounds.overlaps(other.bounds) for other in others)


def with_texts(snapshot: Snapshot, texts: dict[Node, list[TextLine]]) -> Snapshot:
    """Return the snapshot with these texts as controls inside their blind spots."""
    indexes = count(len(snapshot.nodes))

    def controls(spot: Node) -> Iterator[Node]:
        # Each line is a control, and its hint is the whole of the label that it may be part of.
        whole = {
            line: " ".join(part.text for part in paragraph)
            for paragraph in chains(texts[spot], is_wrapped)
            if len(paragraph) <= _MOST_LINES_OF_A_LABEL
            for line in paragraph
        }
        for line in texts[spot]:
            yield Node(
                SEEN_TEXT,
                line.bounds,
                Role.SEEN,
                text=line.text,
                hint=whole.get(line, ""),
                clickable=True,
                index=next(indexes),
            )

    def fill(spot: Node) -> Node:
        seen = tuple(controls(spot))
        reaches_bottom = any(node.bounds.bottom > spot.bounds.at(0, 0.85).y for node in seen)
        may_go_on = reaches_bottom and len(seen) >= _LINES_OF_A_FULL_PAGE
        return replace(
            spot,
            role=Role.CANVAS,
            description="" if spot.role is Role.UNREAD else spot.description,
            children=seen,
            scrollable=spot.scrollable or may_go_on,
        )

    return _rebuilt(snapshot, {spot: fill(spot) for spot in texts if texts[spot]})


def with_failure(snapshot: Snapshot, spots: list[Node], reason: str) -> Snapshot:
    """Return the snapshot with its blind spots marked as unread, so that they do not look empty."""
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
