"""Where a finger must go to reach a node, and what it would hit at a given point."""

from __future__ import annotations

from collections.abc import Iterator

from tapwalk.ui.action import Verb
from tapwalk.ui.geometry import Grid, Point, Rect
from tapwalk.ui.layout import is_in_browser, visible_bounds
from tapwalk.ui.node import SCROLLERS, Node, Role, once_per_node
from tapwalk.ui.snapshot import Snapshot, WindowKind

_THINNEST_TARGET = 4
# Swipes that start this close to the display's edge open the shade, go home or go back.
_SYSTEM_EDGE = 0.08


class Surface:
    """Works out which control of a snapshot would take a touch, given what overlaps what."""

    def __init__(self, snapshot: Snapshot, *, ignore_keyboard: bool = False) -> None:
        self._snapshot = snapshot
        self._overlays = [
            window.root.bounds
            for window in snapshot.overlays
            if not (ignore_keyboard and window.kind is WindowKind.KEYBOARD)
        ]
        self._targets = {
            node: visible_bounds(node)
            for node in snapshot.nodes
            if (node.takes_touch or node.checkable)
            and not (node.role in SCROLLERS and node.children)
        }
        self._grid = Grid({node: box for node, box in self._targets.items() if box.area})

    def point_on(self, node: Node) -> Point | None:
        """Return a point at which a touch reaches this node and no other, unless it is covered."""
        bounds = visible_bounds(node)
        if not bounds.area:
            return None
        rivals = [other for other in self._grid.overlapping(bounds) if not node.is_within(other)]
        # Trees do not always list views in the order they are drawn, so first keep clear of all.
        for covers in (rivals, [other for other in rivals if _covers(other, node)]):
            boxes = self._overlays + [self._targets[other] for other in covers]
            if not any(box.contains(bounds.center) for box in boxes):
                return bounds.center
            free = bounds.largest_free_part(boxes)
            if free and min(free.width, free.height) >= _THINNEST_TARGET:
                return free.center
        return None

    def control_at(self, point: Point) -> Node | None:
        """Return the control that would take a touch at this point."""
        under = [node for node, box in self._targets.items() if box.contains(point)]
        # A switch that is only flagged checkable passes the touch on to its row.
        touchable = [node for node in under if node.takes_touch] or under
        return max(touchable, key=paint_order, default=None)

    def swipes(self, node: Node, verb: Verb) -> Iterator[tuple[Point, Point]]:
        """Yield strokes that scroll this node, best first.

        All keep clear of the display's edges.
        """
        area = visible_bounds(node).clip(self._safe_area()).largest_free_part(self._overlays)
        if area is None:
            return
        forward = verb in (Verb.SCROLL_DOWN, Verb.SCROLL_RIGHT)
        for start, end in ((0.85, 0.15), (0.7, 0.1), (0.55, 0.05)):
            if not forward:
                start, end = 1 - start, 1 - end
            for lane in self._lanes(node, area, verb):
                if verb.is_sideways:
                    yield area.at(start, lane), area.at(end, lane)
                else:
                    yield area.at(lane, start), area.at(lane, end)

    def _lanes(self, node: Node, area: Rect, verb: Verb) -> list[float]:
        """Choose where a stroke runs. A sideways one should start on a row, not below the last."""
        first_row = next((row for row in node.children if area.contains(row.bounds.center)), None)
        if verb.is_sideways and first_row:
            return [(first_row.bounds.center.y - area.top) / area.height, 0.5, 0.25, 0.75]
        return [0.5, 0.25, 0.75]

    def _safe_area(self) -> Rect:
        display = self._snapshot.display or self._snapshot.nodes[0].bounds
        return Rect(
            *display.at(_SYSTEM_EDGE, _SYSTEM_EDGE), *display.at(1 - _SYSTEM_EDGE, 1 - _SYSTEM_EDGE)
        )


def drop_of(node: Node) -> Point:
    """Return where a drag of a node ends. For a slider, that is near its far end."""
    if node.drop:
        return Point(node.drop.x, node.drop.y)
    box = visible_bounds(node)
    return box.at(0.95, 0.5) if box.width >= box.height else box.at(0.5, 0.05)


def _covers(other: Node, node: Node) -> bool:
    is_inert_part = not other.takes_touch and other.is_within(node)
    return not is_inert_part and paint_order(other) > paint_order(node)


@once_per_node
def paint_order(node: Node) -> list[tuple[bool, int, int]]:
    if is_in_browser(node):  # there a node's layer already allows for its ancestors
        return [(False, node.layer, node.index)]
    lineage = reversed([node, *node.ancestors()])
    return [(part.role is Role.DRAWER, part.layer, part.index) for part in lineage]
