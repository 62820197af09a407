"""A coarse map for probes, which goes on holding as they add data and turn the display.

The graph's views, and even its screens, differ with the rows in sight. A place is all the screens
that have one name and much the same fixed controls. It has the id of the first of them.
"""

from __future__ import annotations

import heapq
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

from tapwalk.drive.analysis import ScreenAnalysis
from tapwalk.explore.map.graph import BACK, NOWHERE, OPEN, Graph
from tapwalk.explore.work.checklist import Checklist
from tapwalk.store.records import FAULTS, Edge, Item

_COMMIT_COST = 8
_RESTART_COST = 3
_CRASH_COST = 100


class Leg(NamedTuple):
    """One step between places: an element's key, BACK, a restart, or an address to open."""

    source: str
    key: str
    target: str


def kind_of_row(key: str) -> str:
    """Return what the same control shares in every row of a list, or "" if it is in no row."""
    control, is_in_row, _ = key.partition(" in ")
    return control if is_in_row and "|" in control else ""


class Atlas:
    """Groups the graph's screens into places, and finds routes between them."""

    def __init__(self, graph: Graph, checklist: Checklist) -> None:
        self._graph = graph
        self._checklist = checklist
        self._places: dict[str, str] = {NOWHERE: NOWHERE}
        self._exits: dict[str, tuple[int, list[tuple[str, str, float]]]] = {}

    def place(self, screen: str) -> str:
        """Return the place of a screen. One that is not on the map is a place of its own."""
        if screen not in self._places:
            if (known := self._graph.screens.get(screen)) is None:
                return screen
            namesakes = self._graph.namesakes[known.activity, known.name, known.is_popup]
            earlier = namesakes[: namesakes.index(screen)]
            likest = earlier and self._likest(earlier, self.fixed_keys(screen), 0.5)
            self._places[screen] = likest or screen
        return self._places[screen]

    def place_of(self, analysis: ScreenAnalysis) -> str:
        """Return the place that a snapshot shows, although its screen may not be on the map."""
        identity, shown = analysis.identity, analysis.snapshot
        if not shown.in_app or identity.id in self._graph.screens:
            return self.place(identity.id if shown.in_app else NOWHERE)
        namesakes = self._graph.namesakes.get((shown.activity, identity.name, shown.is_popup), [])
        return self._likest(namesakes, _fixed(analysis.candidates), 0) or identity.id

    def screens_of(self, place: str) -> list[str]:
        if (known := self._graph.screens.get(place)) is None:
            return []
        namesakes = self._graph.namesakes[known.activity, known.name, known.is_popup]
        return [screen for screen in namesakes if self.place(screen) == place]

    def is_popup(self, place: str) -> bool:
        return place in self._graph.screens and self._graph.screens[place].is_popup

    def depth(self, screen: str) -> int:
        known = self._graph.screens.get(self.place(screen))
        return known.depth if known else 0

    def item(self, screen: str, key: str) -> Item | None:
        """Return the item with this key on any screen of a place, preferring one that was tried."""
        items = (self._checklist.find(each, key) for each in self.screens_of(self.place(screen)))
        return max(filter(None, items), key=lambda item: bool(item.led_to), default=None)

    def first_row(self, screen: str, key: str, target: str) -> Item | None:
        """Return the first row that its list had at first sight, if that leads there too."""
        place, kind = self.place(screen), kind_of_row(key)
        keys = self._graph.views_of[place][0].keys if place in self._graph.screens else ()
        alike = (self.item(place, each) for each in keys if kind and kind_of_row(each) == kind)
        return next((i for i in alike if i and self.place(i.led_to) == self.place(target)), None)

    def fixed_keys(self, screen: str) -> set[str]:
        """Return the keys of the controls that a screen has whatever its data."""
        return _fixed(self._graph.views_of[screen][0].keys)

    def leaves_app(self, screen: str, key: str) -> bool:
        """Whether a control has led through another app, such as a picker."""
        return any(e.via and e.via not in FAULTS for e in self.edges(screen, key))

    def edges(self, screen: str, key: str) -> list[Edge]:
        """Return a control's edges, from all the screens of its place."""
        graph, screens = self._graph, self.screens_of(self.place(screen))
        sources = (view for each in screens for view in graph.sources(each).get(key, ()))
        return [edge for view in sources for edge in graph.edges(view, key)]

    def are_namesakes(self, one: str, other: str) -> bool:
        """Whether two screens may be the same one, with other data on it."""
        first, second = self._graph.screens.get(one), self._graph.screens.get(other)
        if first is None or second is None:
            return one == other
        return (first.activity, first.name) == (second.activity, second.name)

    def routes(
        self, trail: Sequence[str], shunned: Collection[Leg] = ()
    ) -> Iterator[tuple[str, Leg | None]]:
        """Yield each place, nearest first, with the first leg from the last place of the trail."""
        order, here, reached = count(), trail[-1], set()
        queue = [(cost, next(order), to, leg) for cost, to, leg in self._starts(trail)]
        heapq.heapify(queue)
        while queue:
            cost, _, place, first = heapq.heappop(queue)
            if place in reached or first in shunned:
                continue
            reached.add(place)
            yield place, first
            for key, target, toll in self._exits_of(place):
                if target not in reached and (leg := Leg(place, key, target)) not in shunned:
                    entry = (cost + toll, next(order), target, leg if place == here else first)
                    heapq.heappush(queue, entry)

    def varies(self, leg: Leg) -> bool:
        """Whether its control has also led somewhere else."""
        return sum(key == leg.key for key, _, _ in self._exits_of(leg.source)) > 1

    def revealer(self, place: str, key: str) -> str | None:
        """Return the key of the control that first brought this one within reach on its screen."""
        views = self._graph.views
        for screen in self.screens_of(place):
            for other, sources in self._graph.sources(screen).items():
                edges = (
                    e
                    for s in sources
                    if key not in views[s].keys
                    for e in self._graph.edges(s, other)
                )
                targets = (views[edge.target] for edge in edges if edge.target and edge.count)
                if any(key in view.keys and self.place(view.screen) == place for view in targets):
                    return other
        return None

    def _starts(self, trail: Sequence[str]) -> Iterator[tuple[float, str, Leg | None]]:
        here = trail[-1]
        yield 0, here, None
        for depth in range(1, len(trail)):
            left = self._graph.screens.get(trail[-depth])
            if left and left.back_strays:
                break
            yield 0.95 * depth, trail[-depth - 1], Leg(here, BACK, trail[-2])
        for key in self._graph.sources(NOWHERE):
            for edge in self._graph.edges(NOWHERE, key):
                if edge.target:
                    target = self.place(self._graph.screen_of(edge.target))
                    yield _RESTART_COST, target, Leg(NOWHERE, key, target)

    def by_address(self, place: str) -> Leg | None:
        screen = self._graph.screens.get(place)
        if screen is None or screen.is_popup or not screen.address:
            return None
        return Leg(NOWHERE, OPEN + screen.address, place)

    def _exits_of(self, place: str) -> list[tuple[str, str, float]]:
        screens = self.screens_of(place)
        size = sum(map(self._graph.count_keys, screens))
        if place not in self._exits or self._exits[place][0] != size:
            exits = [each for screen in screens for each in self._exits_from(screen)]
            self._exits[place] = (size, exits)
        return self._exits[place][1]

    def _exits_from(self, screen: str) -> Iterator[tuple[str, str, float]]:
        graph = self._graph
        for key, by_view in graph.exits(screen).edges.items():
            edges = [edge for each in by_view.values() for edge in each]
            targets = dict.fromkeys(self.place(graph.screen_of(edge.target)) for edge in edges)
            toll = len(targets) + _COMMIT_COST * self._checklist.commits(screen, key)
            toll += _CRASH_COST * any(edge.via in FAULTS for edge in edges)
            for target in targets if key != BACK else ():
                if target not in (self.place(screen), NOWHERE):
                    yield key, target, toll

    def _likest(self, screens: Iterable[str], keys: set[str], least: float) -> str | None:
        def likeness(screen: str) -> float:
            others = self.fixed_keys(screen)
            return len(keys & others) / len(keys | others) if keys or others else 1

        best = max(screens, key=likeness, default=None)
        return self.place(best) if best and likeness(best) >= least else None


def _fixed(keys: Iterable[str]) -> set[str]:
    return {key for key in keys if not (kind_of_row(key) or key.startswith(("scroll", "enter")))}
