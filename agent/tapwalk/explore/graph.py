"""The map: screens, the views they were seen in, and the edges between those."""

from __future__ import annotations

import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from tapwalk.store.database import Store
from tapwalk.store.records import Edge, Screen, View

NOWHERE = ""  # the source of a fresh launch, and the target of an edge that left the app for good
BACK = "back"
LAUNCH = "launch"


class Graph:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.screens: dict[str, Screen] = {}
        self.views: dict[str, View] = {}
        self.views_of: defaultdict[str, list[View]] = defaultdict(list)
        self.family_sizes: Counter[str] = Counter()
        self.trap_families: set[str] = set()
        self.tested_families: set[str] = set()  # in which BACK has been pressed
        self._edges: dict[tuple[str, str], dict[str, Edge]] = {}
        self._sources: defaultdict[str, dict[str, list[str]]] = defaultdict(dict)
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
        if view.id not in self.views:
            self._index_view(self._store.put(view))

    def screen_of(self, view: str) -> str:
        return self.views[view].screen if view else NOWHERE

    def edges(self, source: str, key: str) -> Iterable[Edge]:
        return self._edges.get((source, key), {}).values()

    def was_tried(self, source: str, key: str) -> bool:
        return any(edge.count for edge in self.edges(source, key))

    def has_led_on(self, source: str, key: str) -> bool:
        return any(edge.count and edge.target != source for edge in self.edges(source, key))

    def sources(self, screen: str) -> dict[str, list[str]]:
        """For each key with an edge from this screen, the views that such edges start from."""
        return self._sources[screen]

    def add(self, seen: Edge) -> None:
        """Count one more passage, or with a count of 0, note a guess."""
        known = self._edges.get((seen.source, seen.key), {}).get(seen.target)
        self._put(replace(seen, count=seen.count + (known.count if known else 0)))

    def retract(self, seen: Edge) -> None:
        """Take back a passage that turned out not to have ended there."""
        outcomes = self._edges[seen.source, seen.key]
        known = outcomes[seen.target]
        if known.count > 1:
            self._put(replace(known, count=known.count - 1))
        else:
            self._store.remove(outcomes.pop(seen.target))

    def mark_missed(self, source: str, key: str, target: str) -> None:
        """Trust this edge, or a guess at it, less until it is seen to hold again."""
        known = self._edges.get((source, key), {}).get(target) or Edge(source, key, target)
        self._put(replace(known, misses=known.misses + 1))

    def _put(self, edge: Edge) -> None:
        self._index_edge(self._store.put(edge))

    def _index_screen(self, screen: Screen) -> None:
        self.family_sizes[screen.family] += screen.id not in self.screens
        self.screens[screen.id] = screen
        if screen.ignores_back:
            self.trap_families.add(screen.family)

    def _index_view(self, view: View) -> None:
        # Most keys recur in many views.
        view = replace(view, keys=tuple(map(sys.intern, view.keys)))
        self.views[view.id] = view
        self.views_of[view.screen].append(view)

    def _index_edge(self, edge: Edge) -> None:
        if (edge.source, edge.key) not in self._edges:
            self._edges[edge.source, edge.key] = {}
            self._sources[self.screen_of(edge.source)].setdefault(edge.key, []).append(edge.source)
        self._edges[edge.source, edge.key][edge.target] = edge
