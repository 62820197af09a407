"""Adds what a settled screen shows to the map and the checklist."""

from __future__ import annotations

from dataclasses import dataclass, replace

from tapwalk.drive.analysis import Candidate, ScreenAnalysis
from tapwalk.explore.map.graph import Graph
from tapwalk.explore.work import parts, ranking
from tapwalk.explore.work.checklist import MOST_FAILED_TRIES, Checklist, item_id
from tapwalk.explore.work.earlier_run import EarlierRun
from tapwalk.explore.work.limits import Limits
from tapwalk.store.records import Hold, Item, Rank, Screen
from tapwalk.ui import forms
from tapwalk.ui.action import Verb
from tapwalk.ui.element import Element
from tapwalk.ui.snapshot import Window

_MOST_FORMER_IDS = 200
_KEPT_FOR_LATER = "kept for the second pass (explore.second_pass)"


@dataclass(frozen=True, slots=True, order=True)
class Discovered:
    """What one look added."""

    is_new_screen: bool = False
    new_items: int = 0
    new_controls: int = 0  # new items that are not merely more rows of a known list


@dataclass(frozen=True)
class Discovery:
    """Adds new screens and items, and skips or reopens items as their obstacles come and go.

    `Tracker` calls `record` after each look at the app, once the view is on the graph.
    """

    checklist: Checklist
    graph: Graph
    limits: Limits
    earlier: EarlierRun | None

    def record(
        self, analysis: ScreenAnalysis, *, came_from: Screen | None, action: int, by_scrolling: bool
    ) -> Discovered:
        is_new = analysis.identity.id not in self.graph.screens
        screen = self._place(analysis, came_from, action)
        limit = self.limits.against_screen(screen)
        known = self.checklist.on_screen(screen.id)
        known_series, known_parts = {i.series for i in known} - {""}, {i.part for i in known}
        added = []
        for key, candidate in analysis.candidates.items():
            item = self.checklist.find(screen.id, key)
            if item is None:
                is_late = not (is_new or by_scrolling or candidate.element.series)
                item = self.checklist.add(self._new_item(screen, candidate, analysis, is_late))
                added.append(item)
                if item.rank is Rank.SECOND_PASS:
                    self.checklist.skip([item], _KEPT_FOR_LATER, Hold.SECOND_PASS)
            self._review(self.checklist.current(item), candidate, limit, item in added[-1:])
            repeat = self.checklist.find(screen.id, key, analysis.view.state)
            if repeat and repeat.is_submit:  # one that no route reached is here now
                self._review(repeat, candidate, limit, is_new=False)
        # An entry of an accordion menu brings out links that look like more rows of its list.
        new_controls = sum(
            item.series not in known_series or bool(item.link and item.part not in known_parts)
            for item in added
        )
        return Discovered(is_new, len(added), new_controls)

    def _place(self, analysis: ScreenAnalysis, came_from: Screen | None, action: int) -> Screen:
        identity = analysis.identity
        former_ids = (identity.former_id,) if identity.former_id else ()
        depth = came_from.depth + 1 if came_from else 0
        if known := self.graph.screens.get(identity.id):
            depth, address = min(known.depth, depth), known.address or analysis.snapshot.address
            ids = tuple(dict.fromkeys((*known.former_ids, *former_ids)))[:_MOST_FORMER_IDS]
            return self.graph.put_screen(
                replace(known, depth=depth, address=address, former_ids=ids)
            )
        follows_alike = came_from is not None and came_from.family == identity.family
        screen = Screen(
            id=identity.id,
            family=identity.family,
            name=identity.name,
            activity=analysis.snapshot.activity,
            is_popup=analysis.snapshot.is_popup,
            depth=depth,
            alike_depth=came_from.alike_depth + 1 if came_from and follows_alike else 0,
            found_at=action,
            address=analysis.snapshot.address,
            former_ids=former_ids,
        )
        return self.graph.put_screen(screen)

    def _new_item(
        self, screen: Screen, candidate: Candidate, analysis: ScreenAnalysis, late: bool
    ) -> Item:
        element, node = candidate.element, candidate.element.node
        window, address = analysis.snapshot.front, analysis.snapshot.address
        assert window is not None
        # The user's own rule overrides what the earlier run has learned.
        trap = (
            self.earlier and not candidate.decision.rules and self.earlier.trap(screen, element.key)
        )
        is_dud = candidate.decision.destroys or trap
        return Item(
            id=item_id(screen.id, element.key),
            screen=screen.id,
            key=element.key,
            verb=element.verb,
            label=element.label,
            kind=node.short_class,
            stable_id=node.stable_id,
            score=node.stability_score,
            rank=Rank.DUD if is_dud else self._rank(screen, element, window),
            reason=trap or "",
            number=self.checklist.size,
            series="" if element.verb.is_scroll else element.series,
            commits=forms.commits(element, window),
            is_late=late,
            link=parts.link_of(node) if element.verb is Verb.TAP else "",
            rules=candidate.decision.rules,
            form=node.form,
            destroys=candidate.decision.destroys,
            address="" if address == screen.address else address,
            part=parts.part_of(element, window.active),
            region=parts.region_of(node),
        )

    def _rank(self, screen: Screen, element: Element, window: Window) -> Rank:
        rank, earlier = ranking.rank(element, window), self.earlier
        if earlier is None or rank is Rank.SECOND_PASS:
            return rank
        if earlier.is_dud(screen, element.key):
            return Rank.DUD
        is_news = rank is Rank.LIKELY and not element.series and earlier.is_new(screen, element.key)
        return Rank.NAVIGATION if is_news else rank

    def _review(self, item: Item, candidate: Candidate, limit: str | None, is_new: bool) -> None:
        """Skip an item that cannot be tried, and reopen one that now can."""
        obstacle = candidate.obstacle or limit
        if obstacle and (is_new or item.hold is Hold.SIGHT):
            self.checklist.skip([item], obstacle, Hold.SIGHT)
        elif not obstacle and item.hold is Hold.SIGHT and item.stumbles < MOST_FAILED_TRIES:
            if candidate.element.is_crosswise:
                self.checklist.skip([item], _KEPT_FOR_LATER, Hold.SECOND_PASS)
            else:
                self.checklist.reopen(item)
