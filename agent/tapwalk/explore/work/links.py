"""Skips a link that was already followed from another screen, since its address is known."""

from __future__ import annotations

from tapwalk.explore.map.graph import Graph
from tapwalk.explore.work.checklist import Checklist
from tapwalk.store.reasons import SAME_LINK
from tapwalk.store.records import Edge, Item, Status, View


class Links:
    """Remembers where each address has led. `OpenMove` tells it, and `Discovery` asks it."""

    def __init__(self, checklist: Checklist, graph: Graph) -> None:
        self._checklist = checklist
        self._graph = graph
        done = (item for item in checklist.items.values() if item.link and item.result)
        self._followed = {item.link: item.led_to for item in done}

    def note_followed(self, item: Item) -> None:
        if item.link and item.status is Status.DONE:
            self._followed[item.link] = item.led_to
            for screen in self._checklist.screens_with_work():
                pending = self._checklist.pending(screen)
                self._checklist.skip(
                    (each for each in pending if each.link == item.link), SAME_LINK
                )

    def review(self, item: Item, view: View) -> None:
        """Skip a link that was followed elsewhere, and add a guessed edge to where it led."""
        if item.link not in self._followed or item.result or item.key not in view.keys:
            return
        if item.status is Status.PENDING:
            self._checklist.skip([item], SAME_LINK)
        arrivals = self._graph.views_of.get(self._followed[item.link])
        if (
            arrivals
            and arrivals[0].screen != view.screen
            and not self._graph.edges(view.id, item.key)
        ):
            self._graph.add(Edge(view.id, item.key, arrivals[0].id))
