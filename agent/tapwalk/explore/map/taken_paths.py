"""The cheapest paths over edges that a run has really taken, for flows that must replay."""

from __future__ import annotations

import heapq
from collections.abc import Collection, Iterator, Sequence
from itertools import count

from tapwalk.explore.map.graph import BACK, Graph
from tapwalk.explore.map.routes import Hop
from tapwalk.store.records import STAGE, Edge

_BACK_COST = 6  # where BACK leads depends on the way in
_STATE_COST = 50


class TakenPaths:
    """The paths from some views to all others. It searches no further than it has been asked to.

    Guessed edges are left out. With `for_fresh_data` it also avoids edges that may have relied on
    what the run had done before, such as one that opened a form with a box already ticked.
    """

    def __init__(self, graph: Graph, starts: Sequence[str], *, for_fresh_data: bool) -> None:
        self._is_for_fresh_data = for_fresh_data
        self._graph = graph
        self._reached: dict[str, tuple[int, Hop | None]] = {}  # its place in order, and the way in
        self._search = self._cheapest_first(starts)

    def to(self, goals: Collection[str]) -> tuple[str, list[Hop]] | None:
        """Return the nearest of these views and the hops to it, or None if no path leads to one."""
        known = (view for view in goals if view in self._reached)
        goal = min(known, key=lambda view: self._reached[view][0], default=None)
        goal = goal or next((view for view in self._search if view in goals), None)
        if goal is None:
            return None
        hops, view = [], goal
        while hop := self._reached[view][1]:
            hops.append(hop)
            view = hop.source
        return goal, hops[::-1]

    def _cheapest_first(self, starts: Sequence[str]) -> Iterator[str]:
        graph, order = self._graph, count()
        queue: list[tuple[float, int, str, Hop | None]]
        queue = [(0, next(order), view, None) for view in starts]
        while queue:
            cost, _, view, hop = heapq.heappop(queue)
            if view in self._reached:
                continue
            self._reached[view] = (len(self._reached), hop)
            yield view
            stages = (key for key in graph.sources(graph.screen_of(view)) if key.startswith(STAGE))
            for key in (*graph.views[view].keys, *stages, BACK):
                edges = [edge for edge in graph.edges(view, key) if edge.count]
                for edge in edges:
                    if edge.target and edge.target not in self._reached:
                        onward = cost + self._cost(edge, edges)
                        step = Hop(view, key, edge.target)
                        heapq.heappush(queue, (onward, next(order), edge.target, step))

    def _cost(self, edge: Edge, outcomes: list[Edge]) -> float:
        base = (_BACK_COST if edge.key == BACK else 1) * len(outcomes) + edge.detour / 10
        is_shunned = self._is_for_fresh_data and self._may_need_state(edge, outcomes)
        return base + (_STATE_COST if is_shunned else 0)

    def _may_need_state(self, edge: Edge, outcomes: list[Edge]) -> bool:
        """Whether its control first led elsewhere, or its screen first opened in another view."""
        graph, screen = self._graph, self._graph.screen_of(edge.target)
        is_entry = graph.screen_of(edge.source) != screen
        return edge is not outcomes[0] or (is_entry and graph.views_of[screen][0].id != edge.target)
