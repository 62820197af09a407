"""The edges that start from one screen, and the few of them that a route can use."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from tapwalk.store.records import Edge, View

EdgesByView = Mapping[str, tuple[Edge, ...]]
"""The edges of one key, for each view that it has any from."""


def leads_on(edge: Edge) -> bool:
    return edge.target not in ("", edge.source)


@dataclass(frozen=True, slots=True)
class Exits:
    """All that a route needs to know of a screen. Most controls lead nowhere, and are left out.

    - `edges`: for each key that has ever led to another view, all its edges.
    - `keys`: for each view, those of the keys that are within reach.
    """

    edges: dict[str, EdgesByView]
    keys: dict[str, tuple[str, ...]]


class ScreenEdges:
    """The edges from the views of one screen, by key and then by view, in the order found."""

    def __init__(self, edges: Iterable[Edge]) -> None:
        self.by_key: dict[str, dict[str, tuple[Edge, ...]]] = {}
        self._size = 0
        for edge in edges:
            self.put(edge)

    def __len__(self) -> int:
        return self._size

    def put(self, edge: Edge) -> None:
        by_view = self.by_key.setdefault(edge.key, {})
        by_target = {known.target: known for known in by_view.get(edge.source, ())}
        self._size += edge.source not in by_view
        by_view[edge.source] = tuple((by_target | {edge.target: edge}).values())

    def remove(self, edge: Edge) -> None:
        by_view = self.by_key.get(edge.key, {})
        if known := by_view.get(edge.source):
            by_view[edge.source] = tuple(each for each in known if each.target != edge.target)

    def exits(self, views: Iterable[View]) -> Exits:
        edges: dict[str, EdgesByView] = {
            key: by_view
            for key, by_view in self.by_key.items()
            if any(leads_on(edge) for each in by_view.values() for edge in each)
        }
        keys = {view.id: tuple(key for key in view.keys if key in edges) for view in views}
        return Exits(edges, keys)
