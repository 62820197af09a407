"""Joins chosen deeds into a flow, and takes the detours out of a flow."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from tapwalk.explore.map.flow_builder import DraftStep, FlowBuilder, FlowDraft, opening_step
from tapwalk.explore.replay.errands import names
from tapwalk.explore.replay.history import Deed, Way
from tapwalk.explore.work.atlas import Atlas
from tapwalk.store.records import Rank
from tapwalk.ui.action import Verb

_MOST_BACKS = 2  # with more, a restart is usually the shorter way


@dataclass(frozen=True)
class Joiner:
    """Works out from the map, without a replay, which steps can follow which."""

    atlas: Atlas
    builder: FlowBuilder

    def join(self, deeds: Iterable[Deed], route: FlowDraft | None = None) -> FlowDraft:
        """Return a flow that does these deeds in turn. `route` replaces the way to the first."""
        launches: list[FlowDraft] = [list(route)] if route else []
        here: Way | None = None if route else ()
        for deed in deeds:
            for step in (*(() if here is None else self._between(here, deed.way)), *deed.steps):
                if step.is_launch or not launches:
                    launches.append([self.builder.launch])
                if not step.is_launch:
                    launches[-1].append(step)
            here = deed.way_after
        first, *later = launches or [[self.builder.launch]]
        again = (step for draft in later for step in self.builder.with_first_run(draft))
        first = first if route else self.builder.with_first_run(first)
        return self.without_detours([*first, *(s for s in again if s.login or not s.is_first_run)])

    def by_route(self, rest: FlowDraft) -> FlowDraft | None:
        """Return a flow that takes the map's shortest route to these steps, if there is one."""
        screens = self.atlas.screens_of(self.atlas.place(rest[0].screen))
        route = self.builder.to_any_of(screens) if screens else None
        return route and [*route, *rest]

    def with_first_rows(self, draft: FlowDraft, missing: Container[str]) -> FlowDraft:
        """Pass through a list's first row, in place of each missing one that no step makes."""
        changed: FlowDraft = []
        for step in draft:
            typed = (each.written.get("value", "") for each in changed if each.verb == "type")
            is_missing = step.key in missing and not any(names(step, text) for text in typed)
            first = self.atlas.first_row(step.screen, step.key, step.led_to) if is_missing else None
            if first and step is not draft[-1] and step.verb != "scroll_to":
                if changed[-1].verb == "scroll_to":
                    changed.pop()
                step = self.builder.step_that_tried(first) or step
            changed.append(step)
        return changed

    def with_login(self, draft: FlowDraft, before: int) -> FlowDraft:
        """Keep a login of the first screen. A replay that is still logged in would not miss it."""
        start = self.builder.logged_in(before)
        is_missing = len(start) == 2 and not any(step.login for step in draft)
        return [*start, *draft[1:]] if is_missing else draft

    def without_detours(self, draft: FlowDraft) -> FlowDraft:
        """Leave out each run of navigation whose next step could have been taken before it."""
        draft, start = list(draft), 1
        while start < len(draft):
            end = start
            while end + 1 < len(draft) and self.is_navigation(draft[end]):
                end += 1
            while end > start and not self.may_follow(draft, start, end):
                end -= 1
            del draft[start:end]
            start += 1
        return draft

    def reworded(self, draft: FlowDraft) -> FlowDraft:
        """Name the screen that each step is now taken on, as the detour before it may be gone."""
        worded, here = [], self.builder.first_screen
        for step in draft:
            if here and not self.atlas.are_namesakes(step.screen, here):
                step = self.builder.moved(step, here) if self.atlas.item(here, step.key) else step
            worded.append(step)
            here = self.builder.first_screen if step.is_launch else step.led_to
        return worded

    def may_follow(self, draft: FlowDraft, start: int, end: int) -> bool:
        """Whether the step at `end` could be played in place of the one at `start`."""
        step, here = draft[end], self.atlas.place(draft[start].screen or draft[start - 1].led_to)
        if step.verb in ("launch", "open") or self.atlas.are_namesakes(step.screen, here):
            return True
        own, alike = self.atlas.item(step.screen, step.key), self.atlas.item(here, step.key)
        if own and alike and own.region and own.part == alike.part:
            return True
        if not (own and alike and self.is_navigation(step)):
            return False
        return (
            alike.link == own.link
            if own.link
            else self.atlas.place(alike.led_to) == self.atlas.place(own.led_to)
        )

    def is_navigation(self, step: DraftStep) -> bool:
        """Whether all that a step does is lead to another screen."""
        if step.is_first_run or self.atlas.are_namesakes(step.screen, step.led_to):
            return False
        if step.verb in ("back", "open"):
            return True
        item = self.atlas.item(step.screen, step.key)
        item = item or self.atlas.first_row(step.screen, step.key, step.led_to)
        if (
            item is None
            or step.verb not in (Verb.TAP, "scroll")
            or item.is_submit
            or item.is_switch
        ):
            return False
        return (
            item.rank is Rank.LEAVING
            or self.atlas.depth(step.led_to) >= self.atlas.depth(step.screen)
            or bool(item.link)
        )

    def by_address(self, draft: FlowDraft, *, to_the_end: bool = False) -> FlowDraft:
        """Replace each run of navigation with opening the address at which it ends."""
        shorter: FlowDraft = []
        for number, step in enumerate(draft, start=1):
            if step.address and self.is_navigation(step) and (to_the_end or number < len(draft)):
                while self.is_navigation(shorter[-1]):
                    shorter.pop()
                step = opening_step(step.address, step.led_to)
            shorter.append(step)
        return shorter

    def _between(self, here: Way, goal: Way) -> Iterator[DraftStep]:
        """Yield the steps from the end of one way to the end of another, by BACK or by a launch."""
        if here and goal and not goal[0].place:  # an address can be opened from anywhere
            here = (goal[0], *here[1:])
        shared = 0
        for one, other in zip(here, goal, strict=False):
            if one.place != other.place or (
                shared and one.steps[-1].written != other.steps[-1].written
            ):
                break
            shared += 1
        left, onward = here[shared:], goal[shared:]
        first = onward[0].steps[0] if onward else None
        if (
            shared
            and first
            and (first.verb == "open" or self.atlas.item(here[-1].place, first.key))
        ):
            left = ()  # the way goes on from here too, as it does in a bar of tabs
        elif not shared or len(left) > _MOST_BACKS or not all(s.back_leaves_it for s in left):
            left, onward = (), goal
        for stop, beneath in pairwise(reversed(here[shared - 1 :] if left else ())):
            yield DraftStep({"do": "back"}, "Press Back", stop.place, "back", led_to=beneath.place)
        yield from (step for stop in onward for step in stop.steps)
