"""The map: screens, the views they were seen in, and the edges between those."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

from tapwalk.explore.map.screen_edges import Exits, ScreenEdges, leads_on
from tapwalk.store.cache import Cache
from tapwalk.store.database import Store
from tapwalk.store.records import Edge, Screen, View

NOWHERE = ""  # the source of a fresh launch, and the target of an edge that left the app for good
BACK = "back"
LAUNCH = "launch"
OPEN = "open "  # a deep link's key is this and its URI

_ARRIVALS = "select address, id from views where address != '' order by rowid"
_FROM_SCREEN = "source in (select id from views where screen = ?1)"
_OF_KEYS_THAT_LEAD_ON = f"""
    {_FROM_SCREEN}
    and key in (select key from edges where {_FROM_SCREEN} and target not in ('', source))
"""
_WAYS_ON = """
    select source, target from edges indexed by edges_leading_on
    where target != source and count and not misses and key != ? order by rowid
"""


class Graph:
    """The map of a run. It holds each screen and its exits, and more only of those in use.

    Every change is staged in the store. A view must be added before any edge that starts from it.
    To read a run that another process may be writing, the store must be `frozen`.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._screen_ids: dict[str, str] = dict(
            store.rows("select id, screen from views order by rowid")
        )
        self._views = Cache(self._load_views, scale=0.25)  # each holds a key for every control
        self._edges = Cache(self._load_edges)
        self._exits: dict[str, Exits] = {}  # never dropped, as one search may pass every screen
        self._key_counts: dict[str, int] = {}
        self.screens: dict[str, Screen] = {}
        self.views = _Views(self._screen_ids, self._views)
        self.views_of = _ViewsByScreen(self._views)
        self.namesakes: defaultdict[tuple[str, str, bool], list[str]] = defaultdict(list)
        """The screens that have each activity and name, and that are or are not popups."""
        self.arrivals: dict[str, str] = dict(store.rows(_ARRIVALS))
        """For each address of a site, the view that loading it has last shown."""
        self.openings: dict[str, str] = {}
        """For each screen, the view in which it last opened from another page."""
        self.family_sizes: Counter[str] = Counter()
        self.trap_families: set[str] = set()
        self.tested_families: set[str] = set()  # in which BACK has been pressed
        for screen in store.select(Screen):
            self._index_screen(screen)
        for source, target in store.rows(_WAYS_ON, BACK):
            self._note_opening(source, target)

    def put_screen(self, screen: Screen) -> Screen:
        if self.screens.get(screen.id) != screen:
            self._index_screen(self._store.put(screen))
        return screen

    def add_view(self, view: View) -> None:
        self._screen_ids[view.id] = view.screen
        self._put_view(view)
        self._exits.pop(view.screen, None)
        if view.address:
            self.arrivals[view.address] = view.id

    def note_arrival(self, address: str, view: str) -> None:
        self.arrivals[address] = view
        if not self.views[view].address:
            self._put_view(replace(self.views[view], address=address))

    def screen_of(self, view: str) -> str:
        return self._screen_ids[view] if view else NOWHERE

    def edges(self, source: str, key: str) -> tuple[Edge, ...]:
        by_key = self._edges[self._screen_ids.get(source, NOWHERE)].by_key
        return by_key[key].get(source, ()) if key in by_key else ()

    def was_tried(self, source: str, key: str) -> bool:
        return any(edge.count for edge in self.edges(source, key))

    def has_led_on(self, source: str, key: str) -> bool:
        return any(edge.count and edge.target != source for edge in self.edges(source, key))

    def sources(self, screen: str) -> Mapping[str, Collection[str]]:
        """Map each key that has an edge from this screen to the views that it starts from."""
        return self._edges[screen].by_key

    def count_keys(self, screen: str) -> int:
        """Return the length of `sources`, without loading the screen again."""
        if screen not in self._key_counts:
            self._key_counts[screen] = len(self.sources(screen))
        return self._key_counts[screen]

    def exits(self, screen: str) -> Exits:
        if screen not in self._exits:
            edges = self._edges.held(screen) or self._load_edges(screen, _OF_KEYS_THAT_LEAD_ON)
            self._exits[screen] = edges.exits(self.views_of[screen])
        return self._exits[screen]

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
            self._edges_to_change(known).remove(known)
            self._store.remove(known)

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
        self._edges_to_change(edge).put(edge)
        self._store.put(edge)
        if edge.count and not edge.misses and edge.key != BACK:
            self._note_opening(edge.source, edge.target)

    def _put_view(self, view: View) -> None:
        self._views[view.screen][view.id] = view
        self._store.put(view)

    def _edges_to_change(self, edge: Edge) -> ScreenEdges:
        """Return the edges of this one's screen, and forget what was worked out from them."""
        screen = self.screen_of(edge.source)
        self._key_counts.pop(screen, None)
        exits = self._exits.get(screen)
        if leads_on(edge) or (exits and edge.key in exits.edges):
            self._exits.pop(screen, None)
        return self._edges[screen]

    def _load_views(self, screen: str) -> dict[str, View]:
        self._store.flush(View)
        return {view.id: view for view in self._store.select(View, "screen = ?", screen)}

    def _load_edges(self, screen: str, where: str = _FROM_SCREEN) -> ScreenEdges:
        self._store.flush(View)
        self._store.flush(Edge)
        return ScreenEdges(self._store.select(Edge, where if screen else "source = ?", screen))

    def _index_screen(self, screen: Screen) -> None:
        if screen.id not in self.screens:
            self.family_sizes[screen.family] += 1
            self.namesakes[screen.activity, screen.name, screen.is_popup].append(screen.id)
        self.screens[screen.id] = screen
        if screen.ignores_back:
            self.trap_families.add(screen.family)

    def _note_opening(self, source: str, target: str) -> None:
        before, after = self.screen_of(source), self._screen_ids.get(target)
        is_from_popup = before in self.screens and self.screens[before].is_popup
        if after and after != before and not is_from_popup:
            self.openings[after] = target


@dataclass(frozen=True)
class _Views(Mapping[str, View]):
    """Each view by its id, in the order found. Only reading one loads its screen."""

    _screen_ids: dict[str, str]
    _views: Cache[str, dict[str, View]]

    def __getitem__(self, view: str) -> View:
        return self._views[self._screen_ids[view]][view]

    def __contains__(self, view: object) -> bool:
        return view in self._screen_ids

    def __iter__(self) -> Iterator[str]:
        return iter(self._screen_ids)

    def __len__(self) -> int:
        return len(self._screen_ids)


@dataclass(frozen=True)
class _ViewsByScreen:
    _views: Cache[str, dict[str, View]]

    def __getitem__(self, screen: str) -> list[View]:
        return list(self._views[screen].values())
