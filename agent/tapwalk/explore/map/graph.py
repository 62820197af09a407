"""The map: screens, the views they were seen in, and the edges between those."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import replace

from tapwalk.store.database import Store
from tapwalk.store.records import Edge, Screen, View

NOWHERE = ""  # the source of a fresh launch, and the target of an edge that left the app for good
BACK = "back"
LAUNCH = "launch"
OPEN = "open "  # a deep link's key is this and its URI


class Graph:
    """The screens, views and edges of a run, held in memory. Every change is staged in the store.

    A view must be added before any edge that starts from it.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self.screens: dict[str, Screen] = {}
        self.views: dict[str, View] = {}
        self.views_of: defaultdict[str, list[View]] = defaultdict(list)
        self.namesakes: defaultdict[tuple[str, str, bool], list[str]] = defaultdict(list)
        """The screens that have each activity and name, and that are or are not popups."""
        self.arrivals: dict[str, str] = {}
        """For each address of a site, the view that loading it has last shown."""
        self.openings: dict[str, str] = {}
        """For each screen, the view in which it last opened from another page."""
        self.family_sizes: Counter[str] = Counter()
        self.trap_families: set[str] = set()
        self.tested_families: set[str] = set()  # in which BACK has been pressed
        # Tuples, because a long run has tens of thousands of these and most hold one thing.
        self._edges: defaultdict[str, dict[str, tuple[Edge, ...]]] = defaultdict(dict)
        self._sources: defaultdict[str, dict[str, tuple[str, ...]]] = defaultdict(dict)
        for screen in store.select(Screen):
            self._index_screen(screen)
        for view in store.select(View):
            self._index_view(view)
        for edge in store.select(Edge):
            self._index_edge(edge)

    def put_screen(self, screen: Screen) -> Screen:
        if self.screens.get(screen.id) != screen:
            self._index_screen(self._store.put(screen))
        return screen

    def add_view(self, view: View) -> None:
        self._index_view(self._store.put(view))

    def note_arrival(self, address: str, view: str) -> None:
        self.arrivals[address] = view
        if not self.views[view].address:
            self.views[view] = self._store.put(replace(self.views[view], address=address))

    def screen_of(self, view: str) -> str:
        return self.views[view].screen if view else NOWHERE

    def edges(self, source: str, key: str) -> tuple[Edge, ...]:
        return self._edges[source].get(key, ())

    def was_tried(self, source: str, key: str) -> bool:
        return any(edge.count for edge in self.edges(source, key))

    def has_led_on(self, source: str, key: str) -> bool:
        return any(edge.count and edge.target != source for edge in self.edges(source, key))

    def sources(self, screen: str) -> dict[str, tuple[str, ...]]:
        """Map each key that has an edge from this screen to the views that it starts from."""
        return self._sources[screen]

    def add(self, seen: Edge) -> None:
        """Count one more use of an edge. An edge with a count of 0 is a guess."""
        known = self._find(seen.source, seen.key, seen.target)
        self._put(replace(seen, count=seen.count + known.count))

    def retract(self, seen: Edge) -> None:
        """Take back one use of an edge, because the move turned out to end somewhere else."""
        known = self._find(seen.source, seen.key, seen.target)
        if known.count > 1:
            self._put(replace(known, count=known.count - 1))
        else:
            self._store.remove(known)
            rest = (edge for edge in self.edges(seen.source, seen.key) if edge is not known)
            self._edges[seen.source][seen.key] = tuple(rest)

    def mark_missed(self, source: str, key: str, target: str) -> None:
        """Note that a route relied on this edge and ended elsewhere. Later routes avoid it."""
        known = self._find(source, key, target)
        self._put(replace(known, misses=known.misses + 1))

    def shun(self, source: str, key: str, target: str) -> None:
        """Keep every route off this edge, even one from a fresh launch."""
        self._put(replace(self._find(source, key, target), misses=2))

    def _find(self, source: str, key: str, target: str) -> Edge:
        known = (edge for edge in self.edges(source, key) if edge.target == target)
        return next(known, None) or Edge(source, key, target)

    def _put(self, edge: Edge) -> None:
        self._index_edge(self._store.put(edge))

    def _index_screen(self, screen: Screen) -> None:
        if screen.id not in self.screens:
            self.family_sizes[screen.family] += 1
            self.namesakes[screen.activity, screen.name, screen.is_popup].append(screen.id)
        self.screens[screen.id] = screen
        if screen.ignores_back:
            self.trap_families.add(screen.family)

    def _index_view(self, view: View) -> None:
        self.views[view.id] = view
        self.views_of[view.screen].append(view)
        if view.address:
            self.arrivals[view.address] = view.id

    def _index_edge(self, edge: Edge) -> None:
        if edge.count and not edge.misses and edge.key != BACK and edge.target in self.views:
            before, after = self.screen_of(edge.source), self.screen_of(edge.target)
            if before != after and not (before in self.screens and self.screens[before].is_popup):
                self.openings[after] = edge.target
        by_key = self._edges[edge.source]
        known = by_key.get(edge.key)
        if known is None:
            sources = self._sources[self.screen_of(edge.source)]
            sources[edge.key] = (*sources.get(edge.key, ()), edge.source)
            by_key[edge.key] = (edge,)
        elif any(other.target == edge.target for other in known):
            by_key[edge.key] = tuple(edge if e.target == edge.target else e for e in known)
        else:
            by_key[edge.key] = (*known, edge)
