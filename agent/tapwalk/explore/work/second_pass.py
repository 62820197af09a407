"""The work that is left for when the checklist is done, such as repeats in other states."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

from tapwalk.explore.map.graph import Graph
from tapwalk.explore.work.checklist import Checklist, item_id
from tapwalk.store.records import FAULTS, Hold, Item, Rank, Result, Status
from tapwalk.ui.action import Verb

SAMPLED_ROWS = 3
REPEATS_PER_ITEM = 3
REPEATS_PER_SCREEN = 40
_REPEATABLE = (Verb.TAP, Verb.TYPE, Verb.ENTER)


class SecondPass:
    """Adds repeats of controls in new states, samples of skipped rows, and what was held for it.

    `Planner` calls `open` whenever nothing else is within reach.
    """

    def __init__(self, checklist: Checklist, graph: Graph, most_idle: int) -> None:
        self._most_idle = most_idle
        self._news = (0, 0)  # how many screens and findings there are, and since which action
        self._is_spent = False
        self.is_closed = False
        self._checklist = checklist
        self._graph = graph
        self._examined: dict[str, object] = {}

    def note_progress(self, discoveries: int, action: int) -> None:
        """Stop repeating once it finds nothing. A page with many toggles has endless states."""
        if discoveries != self._news[0] or not self._examined:
            self._news = (discoveries, action)
        elif action - self._news[1] >= self._most_idle and not self._is_spent:
            self._is_spent = True
            for screen in self._checklist.screens_with_work():
                repeats = (item for item in self._checklist.pending(screen) if item.state)
                self._checklist.skip(repeats, "the second pass found nothing (limits.idle_repeats)")

    def open(self) -> None:
        """Add work to every screen on which something has happened since the last time."""
        views = Counter(map(self._graph.screen_of, self._graph.views))
        for screen in self._graph.screens:
            opening = self._graph.openings.get(screen)
            mark = (views[screen], opening, self._checklist.efforts[screen])
            if self._examined.get(screen) != mark:
                self._examined[screen] = mark
                items = self._checklist.on_screen(screen)
                self._release_held(items)
                self._sample_rows(items)
                self._add_repeats(screen, [] if self._is_spent else items)

    def _release_held(self, items: list[Item]) -> None:
        for item in items:
            if item.hold is Hold.SECOND_PASS:
                self._checklist.reopen(item)

    def _sample_rows(self, items: list[Item]) -> None:
        lists = defaultdict(list)
        for item in items:
            if item.series and not item.state:
                lists[item.series, item.verb].append(item)
        for rows in lists.values():
            skipped = [row for row in rows if row.hold is Hold.ALIKE]
            if skipped and not any(row.rank is Rank.SECOND_PASS for row in rows):
                # The samples are spread out, and include the last row, which is often special.
                places = {len(skipped) * n // SAMPLED_ROWS - 1 for n in range(1, SAMPLED_ROWS + 1)}
                for place in sorted(places - {-1}):
                    self._checklist.reopen(skipped[place], rank=Rank.SECOND_PASS)

    def _add_repeats(self, screen: str, items: list[Item]) -> None:
        made = Counter(item.key for item in items if item.state)
        worthy = sorted(_worth_repeating(items), key=lambda item: (item.rank, item.number))
        for submit in (item for item in worthy if item.is_submit):
            if made[submit.key] < 2 * REPEATS_PER_ITEM:  # a form may open differently each time
                self._add_untouched_form(submit)
        wanted = [
            list(self._repeats_of(item))[: max(REPEATS_PER_ITEM - made[item.key], 0)]
            for item in worthy
        ]
        # Each item gets its first repeat before any gets its second.
        in_turn = [repeat for turn in zip_longest(*wanted) for repeat in turn if repeat]
        for repeat in in_turn[: max(REPEATS_PER_SCREEN - made.total(), 0)]:
            self._checklist.add(replace(repeat, number=self._checklist.size))

    def _repeats_of(self, item: Item) -> Iterator[Item]:
        views = [view for view in self._graph.views_of[item.screen] if item.key in view.keys]
        covered = {view.state for view in views if self._graph.was_tried(view.id, item.key)}
        # A state that the item itself brought about is no reason to try it again.
        own = (edge.target for view in views for edge in self._graph.edges(view.id, item.key))
        covered |= {self._graph.views[target].state for target in own if target}
        for view in reversed(views):  # an old state may be gone, if the app remembers a choice
            if view.state not in covered and not self._checklist.find(
                item.screen, item.key, view.state
            ):
                covered.add(view.state)
                yield _in_state(item, view.state)

    def _add_untouched_form(self, submit: Item) -> None:
        """Send a form as it opens. Which other states are tried depends on the order of the run."""
        opening = self._graph.views.get(self._graph.openings.get(submit.screen, ""))
        if opening is None or submit.key not in opening.keys:
            return
        alike = (v for v in self._graph.views_of[submit.screen] if v.state == opening.state)
        was_sent = any(self._graph.was_tried(view.id, submit.key) for view in alike)
        if not (was_sent or self._checklist.find(submit.screen, submit.key, opening.state)):
            repeat = _in_state(submit, opening.state)
            self._checklist.add(replace(repeat, number=self._checklist.size))


def _in_state(item: Item, state: str) -> Item:
    return replace(
        item,
        id=item_id(item.screen, item.key, state),
        state=state,
        rank=Rank.SECOND_PASS,
        status=Status.PENDING,
        reason="",
        rules=(),
        tries=0,
        stumbles=0,
        result=None,
        refusal="",
    )


def _worth_repeating(items: list[Item]) -> Iterator[Item]:
    seen_series = {""}
    for item in items:
        if item.state or item.status is not Status.DONE or item.verb not in _REPEATABLE:
            continue
        is_switch = item.commits and item.rank is Rank.UNLIKELY
        is_shared = item.link or (item.region.is_for_navigating and not item.commits)
        is_entry = item.part and (
            item.verb is not Verb.TAP or item.kind.startswith(("select", "option"))
        )
        if (
            is_switch
            or item.destroys
            or is_shared
            or is_entry
            or item.result in (*FAULTS, Result.OUTSIDE)
        ):
            continue
        if not item.series or item.series not in seen_series:
            seen_series.add(item.series)
            yield item
