"""Remembers which controls have led to a screen that one of the user's rules denies."""

from __future__ import annotations

from tapwalk.drive.analysis import Restraint, ScreenAnalysis
from tapwalk.drive.guard.rules import is_denied
from tapwalk.explore.map.graph import Graph
from tapwalk.explore.work.checklist import Checklist
from tapwalk.explore.work.parts import link_of
from tapwalk.settings.tables import GuardSettings
from tapwalk.store.reasons import GUARDED, USER_RULE
from tapwalk.store.records import Item

_LEADS_THERE = Restraint(f"{GUARDED}{USER_RULE}: it leads to a denied screen")


class DeniedScreens:
    """Holds back each way into a denied screen, once it has been taken.

    The same control on another screen counts as the same way, and so does any link to the same
    address.
    """

    def __init__(self, checklist: Checklist, graph: Graph, settings: GuardSettings) -> None:
        self._graph = graph
        self._settings = settings
        self._ways: set[tuple[str, ...]] = set()
        for item in checklist.select("led_to not in ('', screen)") if settings.deny else ():
            self.note_tried(item)

    def __contains__(self, screen: str) -> bool:
        known = self._graph.screens.get(screen)
        return known is not None and is_denied(known, self._settings)

    def note_tried(self, item: Item) -> None:
        if item.led_to in self and item.screen not in self:
            self._ways.add((item.link,) if item.link else (item.key, item.label))

    def restraints(self, analysis: ScreenAnalysis) -> dict[str, Restraint]:
        return {
            each.key: _LEADS_THERE
            for each in (analysis.elements if self._ways else ())
            if self._ways & {(link_of(each.node),), (each.key, each.label)}
        }
