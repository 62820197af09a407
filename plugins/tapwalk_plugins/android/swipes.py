"""Chooses the call that moves a finger from one point to another."""

from __future__ import annotations

from tapwalk.api import Point, Role, Snapshot

_MS_PER_STEP = 5
_STEPS_IN_A_SEGMENT = 22  # over 100 ms, which is how far back Android looks for a finger's speed


def swipe_call(start: Point, end: Point, ms: int, shown: Snapshot) -> tuple[str, list[object]]:
    """Return the server's method and its parameters.

    The finger rests before it lifts, or a list would fly on past rows that no dump has shown. Only
    a pager is flung, because a drag that it takes for less than 60% of its width springs back.
    """
    steps = max(2, ms // _MS_PER_STEP)
    if _turns_a_page(start, end, shown):
        return "swipe", [*start, *end, steps]
    segments = max(1, round(steps / _STEPS_IN_A_SEGMENT))
    moving = [
        begin + (finish - begin) * number // segments
        for number in range(segments + 1)
        for begin, finish in zip(start, end, strict=True)
    ]
    return "swipePoints", [[*moving, *end], _STEPS_IN_A_SEGMENT]


def _turns_a_page(start: Point, end: Point, shown: Snapshot) -> bool:
    is_sideways = abs(end.x - start.x) > abs(end.y - start.y)
    under = [node for node in shown.nodes if node.bounds.contains(start)]
    pager = next((node for node in reversed(under) if node.role is Role.PAGER), None)
    if pager is None or not is_sideways:
        return False
    # A carousel on the page takes the swipe before the pager does.
    inside = (node for node in under if node is not pager and node.is_within(pager))
    return not any(
        node.scrollable and node.bounds.height * 2 < node.bounds.width for node in inside
    )
