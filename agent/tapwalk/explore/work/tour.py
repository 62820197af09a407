"""Visits the screens of an earlier run by that run's map, nearest first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tapwalk.explore.map.graph import BACK, NOWHERE, Graph
from tapwalk.explore.map.routes import Hop, Router
from tapwalk.explore.map.screen_edges import EdgesByView
from tapwalk.explore.work.earlier_run import EarlierRun
from tapwalk.store.records import Edge

_SPARE_HOPS = 6


class Tour:
    """Plans hops toward the earlier run's screens that this run has not seen yet.

    `Planner` asks `next_hop` before it asks the strategy. A hop that fails is avoided from then on.
    """

    def __init__(self, earlier: EarlierRun, graph: Graph, max_depth: int | None) -> None:
        self._earlier = earlier
        self._now, self._then = graph, earlier.graph
        self._router = _WaryRouter(self._then, earlier.commits)
        self._ahead = {
            screen.id
            for screen in self._then.screens.values()
            if max_depth is None or screen.depth <= max_depth + 1
        }
        self._ahead -= {self._then.screen_of(self._like(view)) for view in graph.views}
        self._hops_left: dict[str, int] = {}  # by goal, so that the tour ends whatever has changed
        self._last: Hop | None = None

    def next_hop(self, trail: tuple[str, ...]) -> Hop | None:
        """Return the next hop, or None if the tour is over or the current screen is new."""
        if not self._ahead:
            return None
        earlier = list(map(self._like, trail))
        self._ahead.discard(self._then.screen_of(earlier[-1]))
        last = self._last
        self._review(earlier[-1])
        while NOWHERE in earlier:
            del earlier[: earlier.index(NOWHERE) + 1]
        while earlier and self._ahead:
            routes = self._router.from_trail(earlier)
            route = next((each for each in routes if each.screen in self._ahead), None)
            if route is None:
                self._ahead.clear()
                break
            hops, goal = route.hops(), route.screen
            self._hops_left[goal] = self._hops_left.get(goal, 2 * len(hops) + _SPARE_HOPS) - 1
            hop = hops[0]
            is_launch_again = last and (last.source, last.key) == (NOWHERE, hop.key)
            if self._hops_left[goal] < 0 or is_launch_again:
                self._ahead.discard(goal)
            elif hop.key in (BACK, *self._now.views[trail[-1]].keys) or hop.source == NOWHERE:
                self._last = hop
                return hop
            else:  # the control is gone
                self._then.shun(hop.source, hop.key, hop.target)
        return None

    def _review(self, here: str) -> None:
        hop, self._last = self._last, None
        if hop is None or hop.target == here:
            return
        if hop.key != BACK:
            self._then.shun(hop.source, hop.key, hop.target)
        elif self._then.screen_of(hop.target) != self._then.screen_of(here):
            self._then.shun(hop.source, hop.key, hop.target)
            left = self._then.screens[self._then.screen_of(hop.source)]
            self._then.put_screen(replace(left, back_strays=True))

    def _like(self, view: str) -> str:
        now = self._now.views[view]
        earlier = self._earlier.like(now, self._now.screens[now.screen])
        return earlier.id if earlier else NOWHERE


class _WaryRouter(Router):
    """A router that makes no guess for a control that has led to more than one screen."""

    def _guesses(
        self, own: Sequence[Edge], key: str, known: EdgesByView
    ) -> Iterator[tuple[str, float]]:
        edges = (edge for each in known.values() for edge in each)
        if len({self._graph.screen_of(edge.target) for edge in edges if edge.count}) == 1:
            yield from super()._guesses(own, key, known)
