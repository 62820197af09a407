"""Finds the bars that lie over a list, and keeps a flow's touch clear of them.

A tree does not say whether a bar takes the touches between its buttons, so all of it is avoided.
"""

from __future__ import annotations

from tapwalk.drive.inputs import Refusal
from tapwalk.ui.action import Verb
from tapwalk.ui.geometry import Point, Rect
from tapwalk.ui.layout import runs_sideways, visible_bounds
from tapwalk.ui.node import SCROLLERS, Node
from tapwalk.ui.snapshot import Snapshot, WindowKind
from tapwalk.ui.touch import paint_order

_STROKE = (0.3, 0.7)  # of the list's free part, which is too short to lose the target


def stroke_to_clear(node: Node, shown: Snapshot) -> tuple[Verb, Node, tuple[Point, Point]] | None:
    """Return a scroll toward the middle of its list, if something covers the middle of a node."""
    middle, scroller = visible_bounds(node).center, _scroller_of(node)
    if not (scroller and scroller.scrollable):
        return None
    boxes = _covers(scroller, shown)
    free = visible_bounds(scroller).largest_free_part(boxes)
    if free is None or not any(box.contains(middle) for box in boxes):
        return None
    if runs_sideways(scroller):
        verb = Verb.SCROLL_RIGHT if middle.x > free.center.x else Verb.SCROLL_LEFT
    else:
        verb = Verb.SCROLL_DOWN if middle.y > free.center.y else Verb.SCROLL_UP
    shares = _STROKE if verb in (Verb.SCROLL_UP, Verb.SCROLL_LEFT) else _STROKE[::-1]
    start, end = (free.at(n, 0.5) if verb.is_sideways else free.at(0.5, n) for n in shares)
    return verb, scroller, (start, end)


def kept_clear(path: tuple[Point, ...], node: Node, shown: Snapshot) -> tuple[Point, ...]:
    """Move the start of a touch off any bar. Raises `Refusal` if all of the node is under one."""
    scroller = _scroller_of(node)
    boxes = _covers(scroller, shown) if scroller else []
    if not any(box.contains(path[0]) for box in boxes):
        return path
    if (free := visible_bounds(node).largest_free_part(boxes)) is None:
        raise Refusal("covered by another view")
    return (free.center, *path[1:])


def _scroller_of(node: Node) -> Node | None:
    return next((a for a in node.ancestors() if a.scrollable or a.role in SCROLLERS), None)


def _covers(scroller: Node, shown: Snapshot) -> list[Rect]:
    area, inside = visible_bounds(scroller), set(scroller.walk())
    over = (
        node
        for node in shown.nodes
        if node not in inside and node.bounds.overlaps(area) and _is_bar(node.bounds, area)
    )
    bars = [
        node.bounds
        for node in over
        if paint_order(node) > paint_order(scroller) and any(p.takes_touch for p in node.walk())
    ]
    return bars + [w.root.bounds for w in shown.overlays if w.kind is not WindowKind.KEYBOARD]


def _is_bar(box: Rect, area: Rect) -> bool:
    """A large view that is no sheet across the list is probably a clear frame round a button."""
    is_at_an_end = box.bottom >= area.bottom or box.top <= area.top
    is_sheet = box.width >= area.width and is_at_an_end and box.height < area.height * 0.8
    return box.area * 3 < area.area or is_sheet
