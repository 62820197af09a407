"""Goes back to the screens that may have changed since they were seen, such as a cart."""

from __future__ import annotations

from collections.abc import Iterable

from tapwalk.explore.map.graph import Graph
from tapwalk.explore.map.routes import Hop, Route
from tapwalk.explore.work.checklist import Checklist
from tapwalk.explore.work.denied_screens import DeniedScreens
from tapwalk.store.database import Store
from tapwalk.store.records import FAULTS, Item
from tapwalk.ui import vocabulary
from tapwalk.ui.action import Verb

_LAST_SEEN = "select led_to, max(id) from actions where device = ? group by led_to"
_MOST_ROUNDS = 4
_SPARE_HOPS = 2
_DEAREST_ROUTE = 15


class Revisits:
    """Plans the hops of one device to each page that it has not seen since it last added something.

    `Planner` asks it when no other work is within reach. A further round is begun only if more
    screens have been found.
    """

    def __init__(
        self, store: Store, checklist: Checklist, graph: Graph, denied: DeniedScreens, device: int
    ) -> None:
        self._store = store
        self._checklist = checklist
        self._graph = graph
        self._denied = denied
        self._device = device
        self._rounds: list[int] = []  # how many screens there were as each began
        self._ahead: set[str] = set()
        self._hops_left: dict[str, int] = {}

    def note_seen(self, screen: str) -> None:
        self._ahead.discard(screen)

    def next_hop(self, routes: Iterable[Route]) -> Hop | None:
        if not self._ahead:
            self._begin_round()
        for route in routes if self._ahead else ():
            goal = route.screen
            if route.cost > _DEAREST_ROUTE:
                break
            hops = route.hops() if goal in self._ahead else []
            if hops and not any(map(self._commits, hops)):
                left = self._hops_left.get(goal, len(hops) + _SPARE_HOPS)
                self._hops_left[goal] = left - 1
                if len(hops) == 1 or left <= 1:  # what it shows now may count as another screen
                    self._ahead.discard(goal)
                return hops[0]
        self._ahead.clear()
        return None

    def _begin_round(self) -> None:
        screens = self._graph.screens
        if len(screens) in self._rounds or len(self._rounds) >= _MOST_ROUNDS:
            return
        self._rounds.append(len(screens))
        tried = self._checklist.select("action > 0")
        changed_at = max((item.action for item in tried if _adds(item)), default=0)
        self._store.commit()
        stale = (
            name for name, at in self._store.query(_LAST_SEEN, self._device) if at < changed_at
        )
        pages = (name for name in stale if name in screens and not screens[name].is_popup)
        self._ahead = {name for name in pages if name not in self._denied}
        self._hops_left = {}

    def _commits(self, hop: Hop) -> bool:
        return self._checklist.commits(self._graph.screen_of(hop.source), hop.key)


def _adds(item: Item) -> bool:
    is_named = item.verb is Verb.TAP and not item.link and vocabulary.SUBMIT.find(item.label)
    return bool(item.is_submit or is_named) and not (item.refusal or item.result in FAULTS)
