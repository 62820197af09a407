"""Finds routes from where one device is to the work that is left."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from copy import copy
from itertools import tee

from tapwalk.explore.map.graph import Graph
from tapwalk.explore.map.routes import Hop, Route, Router
from tapwalk.explore.state.device_group import DeviceSlot
from tapwalk.explore.work.checklist import Checklist
from tapwalk.explore.work.earlier_run import Turn
from tapwalk.store.records import Item, Status, View


class Navigator:
    """Searches for routes for one device, and follows the chosen route hop by hop.

    `Planner` calls `search_from` at the start of each step, before any other method.
    """

    def __init__(self, checklist: Checklist, graph: Graph, slot: DeviceSlot) -> None:
        self._slot = slot
        self.checklist = checklist
        self.graph = graph
        self._router = Router(graph, checklist.commits)
        self._goal: Item | str | None = None
        self._ahead: list[Hop] = []
        self._expected = ""
        self.turn = Turn.FIRST
        self.offers_destroying = False

    def work_on(self, screen: str) -> list[Item]:
        """Return the pending items of a screen that no other device has claimed."""
        return [
            item
            for item in self.checklist.pending(screen)
            if self._slot.may_take(item.id)
            and Turn.of(item) <= self.turn
            and (self.offers_destroying or not item.destroys)
        ]

    def work_in(self, view: View) -> list[Item]:
        return [item for item in self.work_on(view.screen) if self.can_try(item, view)]

    def work_at(self, route: Route) -> list[Item]:
        """Return the work at the end of a route. A screen that has none is not loaded."""
        return self.work_in(self.graph.views[route.view]) if self.work_on(route.screen) else []

    def is_taken(self, screen: str) -> bool:
        return screen in self._taken

    def can_try(self, item: Item, view: View) -> bool:
        if item.screen != view.screen or item.state not in ("", view.state):
            return False
        # A list is scrolled only from a view where no scroll has moved it yet.
        is_spent = item.verb.is_scroll and self.graph.has_led_on(view.id, item.key)
        return item.key in view.keys and not is_spent

    def search_from(self, trail: tuple[str, ...]) -> None:
        """Start a new search for routes. Everything that is asked before the next one shares it."""
        self.view = self.graph.views[trail[-1]]
        claimed = map(self.checklist.with_id, self._slot.others_claims())  # or it is a probe
        self._taken = {item.screen for item in claimed if item}
        (self._search,) = tee(self._router.from_trail(trail), 1)

    def routes(self) -> Iterator[Route]:
        """Yield the routes from the current view, nearest first. Each is computed only once."""
        return copy(self._search)

    def heading(self) -> Item | None:
        """Return the item that is being travelled to, if the last hop went as planned."""
        if isinstance(self._goal, Item) and self.view.id == self._expected:
            item = self.checklist.current(self._goal)
            return item if item.status is Status.PENDING and self._slot.may_take(item.id) else None
        return None

    def hop_to_item(self, item: Item) -> Hop | None:
        def is_goal(route: Route) -> bool:
            return route.screen == item.screen and self.can_try(item, self.graph.views[route.view])

        return self._hop(item, is_goal)

    def hop_to_screen(self, screen: str) -> Hop | None:
        has_work = bool(self.work_on(screen))

        def is_goal(route: Route) -> bool:
            return route.screen == screen and (not has_work or bool(self.work_at(route)))

        return self._hop(screen, is_goal)

    def forget_route(self) -> None:
        self._goal = None

    def _hop(self, goal: Item | str, is_goal: Callable[[Route], bool]) -> Hop | None:
        """Return the next hop of the current route. After a surprise, plan a new route first."""
        if goal != self._goal or self.view.id != self._expected or not self._ahead:
            route = next(filter(is_goal, self.routes()), None)
            self._goal, self._ahead = goal, route.hops() if route else []
        if not self._ahead:
            self._goal = None
            return None
        hop = self._ahead.pop(0)
        self._expected = hop.target
        return hop
