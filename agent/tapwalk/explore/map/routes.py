"""The cheapest ways from here to every known view.

Views are found nearest first and on demand, so a step costs as much as the neighbourhood that it
has to search, however large the app is.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

from tapwalk.explore.map.graph import BACK, LAUNCH, NOWHERE, OPEN, Graph
from tapwalk.explore.map.screen_edges import EdgesByView
from tapwalk.store.records import FAULTS, STAGE, Edge

# Costs are in actions. BACK wins a tie, because it changes nothing in the app.
_BACK_COST = 0.95
_RESTART_COST = 3.5
_DEEP_LINK_COST = 2.5
_ADDRESS_COST = 1.3
_GUESS_COST = 0.6
_VARYING_COST = 3.0
_COMMIT_COST = 8.0
_LAST_RESORT_COST = 20.0
_CRASH_COST = 100.0
_MOST_WRONG_GUESSES = 2
_MOST_GUESSES = 3

Commits = Callable[[str, str], bool]
"""Takes a screen and a key, and says whether that element submits a form or flips a switch."""


@dataclass(frozen=True, slots=True)
class Hop:
    """One step of a route: the action with this key, from one view to another."""

    source: str
    key: str
    target: str


@dataclass(frozen=True, slots=True)
class Route:
    """The cheapest known path to a view, as its last hop and the route before that."""

    view: str
    screen: str
    cost: float = 0
    hop: Hop | None = None  # the last one
    before: Route | None = None

    def hops(self) -> list[Hop]:
        hops = []
        route: Route | None = self
        while route is not None and route.hop is not None:
            hops.append(route.hop)
            route = route.before
        return hops[::-1]


class Router:
    """Searches the graph for the cheapest routes. `Navigator` and `Tour` each have one.

    It also guesses that a control does in one view what it did in the other views of its screen.
    """

    def __init__(self, graph: Graph, commits: Commits) -> None:
        self._graph = graph
        self._commits = commits

    def from_trail(self, trail: Sequence[str]) -> Iterator[Route]:
        """Yield routes from the last view of the trail: by BACK, edges, an address or a restart."""
        here = Route(trail[-1], self._graph.screen_of(trail[-1]))
        reached = set()
        starts = [here, *self._along(trail, here), *self._launches(here), *self._addresses(here)]
        for route in self._search(starts):
            reached.add(route.view)
            yield route
        # An edge that led elsewhere once may work again after a fresh launch.
        for route in self.from_launch(replace(here, cost=_LAST_RESORT_COST)):
            if route.view not in reached:
                yield route

    def from_launch(self, here: Route | None = None) -> Iterator[Route]:
        """Yield the routes that start with a fresh launch and never use BACK."""
        return self._search(list(self._launches(here, is_fresh=True)), is_fresh=True)

    def _search(self, starts: list[Route], *, is_fresh: bool = False) -> Iterator[Route]:
        order = count()  # settles ties, so that the same run makes the same choices
        queue = [(route.cost, next(order), route) for route in starts]
        heapq.heapify(queue)
        reached: set[str] = set()
        guessed: defaultdict[str, set[str]] = defaultdict(set)
        while queue:
            route = heapq.heappop(queue)[2]
            if route.view in reached:
                continue
            reached.add(route.view)
            yield route
            for key, target, cost in self._moves(route, is_fresh, guessed[route.screen]):
                if target not in reached:
                    hop = Hop(route.view, key, target)
                    onward = self._route(hop, route.cost + cost, route)
                    heapq.heappush(queue, (onward.cost, next(order), onward))

    def _along(self, trail: Sequence[str], route: Route) -> Iterator[Route]:
        for target in reversed(trail[:-1]):
            screen = self._graph.screens[route.screen]
            # A page's tabs leave nothing in the browser's history, so its address is the surer way.
            if screen.back_strays or (screen.address and not screen.is_popup):
                return
            hop = Hop(route.view, BACK, target)
            route = self._route(hop, route.cost + _BACK_COST, route)
            yield route

    def _launches(self, here: Route | None, *, is_fresh: bool = False) -> Iterator[Route]:
        for key in self._graph.sources(NOWHERE):
            base = (_RESTART_COST if key == LAUNCH else _DEEP_LINK_COST) + (
                here.cost if here else 0
            )
            for target, cost in _outcomes(self._graph.edges(NOWHERE, key), is_fresh):
                yield self._route(Hop(NOWHERE, key, target), base + cost, here)

    def _addresses(self, here: Route) -> Iterator[Route]:
        for address, view in self._graph.arrivals.items():
            yield self._route(Hop(NOWHERE, OPEN + address, view), _ADDRESS_COST, here)

    def _route(self, hop: Hop, cost: float, before: Route | None) -> Route:
        return Route(hop.target, self._graph.screen_of(hop.target), cost, hop, before)

    def _moves(
        self, route: Route, is_fresh: bool, guessed: set[str]
    ) -> Iterator[tuple[str, str, float]]:
        """Yield each key of a route's last view with a target and a cost.

        `guessed` holds the keys for which a nearer view of the screen has already made every guess.
        """
        exits = self._graph.exits(route.screen)
        known = exits.edges
        keys = [*exits.keys[route.view], *(key for key in known if key.startswith(STAGE))]
        # Where BACK leads depends on the way in, so its record counts only where the trail failed.
        if BACK in known and self._graph.screens[route.screen].back_strays and not is_fresh:
            keys.append(BACK)
        # A site's dialog is one screen over many pages, and closes onto whichever is beneath it.
        may_guess = not (self._graph.arrivals and self._graph.screens[route.screen].is_popup)
        for key in keys:
            own = known[key].get(route.view, ())
            if len(own) == 1 and own[0].target == route.view and own[0].count:
                continue  # it leads on only from other views
            if not own:
                if key in guessed or not may_guess:
                    continue
                guessed.add(key)
            toll = 1 + _COMMIT_COST if self._commits(route.screen, key) else 1
            for target, cost in (*_outcomes(own, is_fresh), *self._guesses(own, key, known[key])):
                yield key, target, toll + cost

    def _guesses(
        self, own: Sequence[Edge], key: str, known: EdgesByView
    ) -> Iterator[tuple[str, float]]:
        """For a key never tried in this view, yield where it led from the screen's other views."""
        if any(edge.count for edge in own):
            return
        refuted = {edge.target for edge in own}
        is_scroll = key.startswith("scroll")
        sources = list(known) if is_scroll else list(known)[-_MOST_GUESSES:]
        edges = (known[source] for source in sources)
        wrong = sum(any(edge.misses and not edge.count for edge in each) for each in edges)
        if wrong >= _MOST_WRONG_GUESSES and not is_scroll:
            return  # such as "Add a row", which makes a view that was never seen at each press
        for source in sources:
            for target, cost in _outcomes(known[source], is_fresh=False):
                if target != source and target not in refuted:
                    yield target, cost + _GUESS_COST * (4 if is_scroll else 1)


def _outcomes(edges: Sequence[Edge], is_fresh: bool) -> Iterator[tuple[str, float]]:
    """Yield where one action can be relied on to lead, with the extra cost of doubt and detours."""
    uses = sum(edge.count for edge in edges)
    crash_cost = _CRASH_COST if any(edge.via in FAULTS for edge in edges) else 0
    for edge in edges:
        is_forgiven = is_fresh and edge.misses == 1 and edge.count
        if edge.target and (is_forgiven or not edge.misses):
            doubt = _VARYING_COST * (1 - edge.count / uses) if uses else _GUESS_COST
            yield edge.target, edge.detour + doubt + crash_cost
