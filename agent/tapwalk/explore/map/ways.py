"""The way to each screen, with whatever had to be switched on for it to be there."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

from tapwalk.explore.map.flow_builder import DraftStep, FlowBuilder, FlowDraft, Switches
from tapwalk.explore.map.graph import Graph
from tapwalk.store.database import Store
from tapwalk.store.records import ActionRecord

_MOST_SWITCHES = 10
_IS_FLIP = "json_extract(step, '$.checked') is not null and result != 'not delivered'"


class Ways:
    """Builds the flows that `goto` plays and the report shows. It only reads the run."""

    def __init__(self, store: Store, graph: Graph) -> None:
        self.builder = FlowBuilder(store, graph, for_fresh_data=True)
        self._store = store
        self._graph = graph
        self._needs: dict[tuple[str, str, str], Switches] = {}

    def to(self, screen: str) -> Iterator[FlowDraft]:
        """Yield a route for fresh data, the shortest route, and the run's own first way."""
        if route := self.builder.to_any_of([screen]):
            yield self._with_switches(route)
        if route := FlowBuilder(self._store, self._graph).to_any_of([screen]):
            yield route
        found_at = self._graph.screens[screen].found_at
        yield from map(self.builder.history, self._store.select(ActionRecord, "id = ?", found_at))

    def _with_switches(self, route: FlowDraft) -> FlowDraft:
        """Set the switches of other screens first. The route itself sets those on its own."""
        needed: Switches = {}
        for step in route if self._flips else ():
            if (name := (step.screen, step.key, step.led_to)) not in self._needs:
                self._needs[name] = self._flipped_for(step)
            needed |= self._needs[name]
        for step in route:
            needed.pop((step.screen, step.key), None)
        return [*(step for draft in self.builder.setting(needed) for step in draft), *route]

    @cached_property
    def _flips(self) -> list[ActionRecord]:
        return list(self._store.select(ActionRecord, _IS_FLIP))

    def _flipped_for(self, step: DraftStep) -> Switches:
        """Return the switches that were flipped just before a step first became possible."""
        lacking, having = self._turning_point(step)
        between = [flip for flip in self._flips if lacking <= flip.id < having]
        latest = {(flip.screen, flip.key): (flip, flip.step["checked"]) for flip in between}
        others = [(name, flip) for name, flip in latest.items() if name[0] != step.screen]
        return dict(others[-_MOST_SWITCHES:])

    def _turning_point(self, step: DraftStep) -> tuple[int, int]:
        """Return the last action at which a step's control was missing, and the next on its screen.

        If it was there and led elsewhere, the second is the first action that it led on from.
        """
        views = self._graph.views_of[step.screen]
        if not (step.view and step.key in self._graph.views[step.view].keys):
            return 0, 0
        without = {view.id for view in views if step.key not in view.keys}
        sent = self._store.rows(
            "select id, view, key, led_to from actions where view in "
            "(select id from views where screen = ?) order by id",
            step.screen,
        )
        turn = (0, 0)
        is_blocked = False
        for number, view, key, led_to in sent:
            has_worked = key == step.key and led_to == step.led_to
            if view in without or (key == step.key and not has_worked):
                turn, is_blocked = (number, number), view in without
            elif turn[0] and (is_blocked or has_worked):
                return turn[0], number
            elif has_worked:
                break
        return 0, 0
