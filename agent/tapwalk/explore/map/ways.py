"""The way to each screen, with whatever the run had to do for it to be there."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import pairwise

from tapwalk.explore.map.flow_builder import DraftStep, FlowBuilder, FlowDraft, Switches
from tapwalk.explore.map.graph import Graph
from tapwalk.store.cache import MOST_RECORDS
from tapwalk.store.database import Store
from tapwalk.store.records import IS_FLIP, ActionRecord, Result

_MOST_SWITCHES = 10
_LONGEST_DETOUR = 25  # actions

Span = tuple[int, int]
"""The first action that may have made a step possible, and the first after all of those."""


class Ways:
    """Builds the flows that `goto` plays and the report shows. It only reads the run."""

    def __init__(self, store: Store, graph: Graph) -> None:
        self.builder = FlowBuilder(store, graph, for_fresh_data=True)
        self._store = store
        self._graph = graph
        self._span_for = lru_cache(MOST_RECORDS)(self._find_span)

    def to(self, screen: str) -> Iterator[FlowDraft]:
        """Yield a route for fresh data, the shortest route, and the run's own first way."""
        if route := self.builder.to_any_of([screen]):
            yield self._prepared(route)
        if route := FlowBuilder(self._store, self._graph).to_any_of([screen]):
            yield route
        found_at = self._graph.screens[screen].found_at
        yield from map(self.builder.history, self._store.select(ActionRecord, "id = ?", found_at))

    def _prepared(self, route: FlowDraft) -> FlowDraft:
        """Add what the run did on other screens just before each step became possible.

        If it flipped switches then, only those are set. Otherwise it may have been any of its taps.
        """
        switches: Switches = {}
        prepared = route[:1]
        for before, step in pairwise(route):
            # What a step before it on the same screen has brought out needs nothing more.
            if span := self._span_for(
                step.screen, step.key, step.led_to, before.screen != step.screen
            ):
                flips = self._flips_in(span)
                switches |= flips
                prepared = (not flips and self._through(span, step)) or prepared
            prepared.append(step)
        for step in prepared:
            switches.pop((step.screen, step.key), None)
        return [*(step for draft in self.builder.setting(switches) for step in draft), *prepared]

    def _flips_in(self, span: Span) -> Switches:
        first, end = (bisect_left(self._flips, each, key=lambda flip: flip.id) for each in span)
        latest = {(f.screen, f.key): (f, f.step["checked"]) for f in self._flips[first:end]}
        return dict(list(latest.items())[-_MOST_SWITCHES:])

    @cached_property
    def _flips(self) -> list[ActionRecord]:
        return list(self._store.select(ActionRecord, IS_FLIP))

    def _through(self, span: Span, step: DraftStep) -> FlowDraft:
        """Return a route to the start of a span and then its actions, if they lead to the step."""
        if not 0 < span[1] - span[0] <= _LONGEST_DETOUR:
            return []
        first, *rest = self._store.select(ActionRecord, "id >= ? and id < ?", *span)
        sent = (each for each in rest if each.device == first.device)
        taken = (self.builder.step_of(each) for each in sent if each.result != Result.NOT_DELIVERED)
        draft = [*self.builder.to_action(first), *filter(None, taken)]
        return draft if draft[-1].led_to == step.screen else []

    def _find_span(self, source: str, key: str, target: str, has_just_come: bool) -> Span | None:
        span = self._before_variant(source, target)
        return span or (self._before_control(source, key, target) if has_just_come else None)

    def _before_variant(self, source: str, target: str) -> Span | None:
        """Even BACK can come to a screen that has changed so much as to be another of its name."""
        graph, screen = self._graph, self._graph.screens.get(target)
        namesakes = graph.namesakes[screen.activity, screen.name, screen.is_popup] if screen else []
        if not screen or namesakes[0] == screen.id or source in namesakes:
            return None
        ((left,),) = self._store.query(
            "select max(id) from actions where id < ? and view in "
            "(select id from views where screen = ?)",
            *(screen.found_at, namesakes[namesakes.index(screen.id) - 1]),
        )
        return (left, screen.found_at) if left else None

    def _before_control(self, source: str, key: str, target: str) -> Span | None:
        """Look for the last time that a control was missing or led elsewhere, before it worked."""
        views = self._graph.views_of[source]
        without = {view.id for view in views if key not in view.keys}
        if len(without) == len(views):  # it is no control, such as BACK
            return None
        sent = self._store.rows(
            "select id, view, key, led_to from actions where view in "
            "(select id from views where screen = ?) order by id",
            source,
        )
        last, was_missing = 0, False
        for number, view, used, led_to in sent:
            has_worked = used == key and led_to == target
            if view in without or (used == key and not has_worked):
                last, was_missing = number, view in without
            elif was_missing or has_worked:
                return (last, number) if last else None
        return None
