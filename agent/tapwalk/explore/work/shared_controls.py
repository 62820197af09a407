"""Skips a control that many screens share, once it has been tried on one or two of them."""

from __future__ import annotations

from collections import defaultdict

from tapwalk.explore.map.graph import Graph
from tapwalk.explore.work.checklist import Checklist
from tapwalk.store.cache import Cache
from tapwalk.store.reasons import SAME_CONTROL, SAME_LINK
from tapwalk.store.records import Edge, Hold, Item, Rank, Result, Status, View
from tapwalk.ui.node import Region

_TRIES_TO_AGREE = 2
_SHARING = "((link != '' and link = ?1) or (part != '' and part = ?1)) and result != ''"


class SharedControls:
    """Finds for an untried item the tried one that stands in for it.

    One try is enough for a link, for a site's menus, and for what stays put as tabs change.
    Any other control of a site must first have done the same thing twice. `OpenMove` calls
    `note_tried`, and `Tracker` calls `review` after each look.
    """

    def __init__(self, checklist: Checklist, graph: Graph, alike_links: int) -> None:
        self._checklist = checklist
        self._graph = graph
        self._alike_links = alike_links
        self._tried = Cache(self._load_tried)  # by link or part
        self._untried: defaultdict[str, set[str]] = defaultdict(set)
        self._tab_groups: dict[str, set[str]] = {}  # for each screen, those that its tabs join
        for item in filter(_can_stand_in, checklist.select("region = 'tab bar'")):
            self._join_tabs(item)

    def note_tried(self, item: Item) -> None:
        names = list(filter(None, (item.link, item.part)))
        if _can_stand_in(item):
            for name in names:
                self._tried[name][item.id] = item
            self._join_tabs(item)
        for name in names:
            for other in filter(None, map(self._checklist.with_id, [*self._untried.get(name, ())])):
                self._review(other)

    def review(self, view: View) -> None:
        """Skip a view's shared items, and guess that each leads where its stand-in did."""
        for item in filter(None, (self._checklist.find(view.screen, key) for key in view.keys)):
            self._review(item)
            item = self._checklist.current(item)
            target = self._graph.screens.get(item.led_to) if item.result is None else None
            is_new = not self._graph.edges(view.id, item.key)
            if target and is_new and target.id != view.screen and not target.is_popup:
                self._graph.add(Edge(view.id, item.key, self._graph.views_of[target.id][0].id))

    def _load_tried(self, name: str) -> dict[str, Item]:
        items = filter(_can_stand_in, self._checklist.select(_SHARING, name))
        return {item.id: item for item in sorted(items, key=lambda item: item.action)}

    def _join_tabs(self, item: Item) -> None:
        if item.region is Region.TAB_BAR and item.led_to in self._graph.screens:
            group = self._tab_group(item.screen) | self._tab_group(item.led_to)
            self._tab_groups |= dict.fromkeys(group, group)

    def _review(self, item: Item) -> None:
        is_open = item.status is Status.PENDING and item.result is None and not item.rules
        is_open &= item.rank is not Rank.SECOND_PASS
        stand_in = self._stand_in(item) if is_open else None
        for name in filter(None, (item.link, item.part)):
            if is_open and not stand_in:
                self._untried[name].add(item.id)
            elif item.id in self._untried.get(name, ()):
                self._untried[name].remove(item.id)
                if not self._untried[name]:
                    del self._untried[name]
        if stand_in and _may_differ(item, stand_in):
            self._checklist.skip([item], SAME_CONTROL, Hold.SECOND_PASS)
            self._checklist.update(item, rank=Rank.SECOND_PASS)
        elif stand_in:
            is_same_link = item.link and item.link == stand_in.link
            self._checklist.skip([item], SAME_LINK if is_same_link else SAME_CONTROL)
            has_left = (
                stand_in.led_to != stand_in.screen or item.link or item.region is Region.TAB_BAR
            )
            self._checklist.update(item, led_to=stand_in.led_to if has_left else "")

    def _stand_in(self, item: Item) -> Item | None:
        if followed := item.link and self._tried[item.link]:
            return next(iter(followed.values()))
        tried = list(self._tried[item.part].values()) if item.part else []
        if item.link:
            last = tried[-self._alike_links :]
            are_alike = len({each.led_to for each in last}) == 1 and not any(
                e.showed_more for e in last
            )
            return last[-1] if are_alike and len(last) == self._alike_links else None
        if item.region is Region.SITE and tried and not self._opened_a_page(tried[-1]):
            return tried[-1]
        is_open_tab = item.region is Region.TAB_BAR and any(e.led_to == item.screen for e in tried)
        if is_open_tab and not self._graph.screens[item.screen].address:
            return None  # on a phone, a second tap on a tab often opens something
        beside = (each for each in tried if item.region and self._are_one_page(item, each))
        if same := next(beside, None):
            return same
        last = tried[-_TRIES_TO_AGREE:]
        do_agree = len(last) == _TRIES_TO_AGREE and len({each.effect for each in last}) == 1
        return last[-1] if do_agree else None

    def _opened_a_page(self, item: Item) -> bool:
        """A button in a sidebar, such as Details, may open another page from each."""
        target = self._graph.screens.get(item.led_to)
        return target is not None and target.id != item.screen and not target.is_popup

    def _are_one_page(self, one: Item, other: Item) -> bool:
        own, others = self._graph.screens[one.screen], self._graph.screens[other.screen]
        is_same_address = bool(own.address) and own.activity == others.activity
        return is_same_address or other.screen in self._tab_group(one.screen)

    def _tab_group(self, screen: str) -> set[str]:
        return self._tab_groups.get(screen) or {screen}


def _can_stand_in(item: Item) -> bool:
    # The tab that is open does nothing, but from another screen it would.
    is_open_tab = item.region is Region.TAB_BAR and item.result is Result.NO_CHANGE
    return item.status is Status.DONE and not (item.state or is_open_tab)


def _may_differ(item: Item, stand_in: Item) -> bool:
    """A page's own button, such as Refresh, may run other code on each page to no visible end."""
    is_own = item.kind == "button" and not (item.region or item.link or item.series or item.form)
    return is_own and stand_in.led_to == stand_in.screen and not stand_in.showed_more
