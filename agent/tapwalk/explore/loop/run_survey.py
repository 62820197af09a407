"""The view of a run that a strategy is given."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from random import Random

from tapwalk.device.errors import DeviceError
from tapwalk.drive.managed_device import ManagedDevice
from tapwalk.explore.loop.navigator import Navigator
from tapwalk.explore.loop.tracker import Tracker
from tapwalk.explore.state.run_state import RunState
from tapwalk.explore.strategy import PastAction
from tapwalk.explore.work.checklist import MOST_FAILED_TRIES
from tapwalk.settings.tables import ExploreSettings
from tapwalk.store.records import ActionRecord, Item, Rank, Result, Screen, Status
from tapwalk.ui.action import Verb
from tapwalk.ui.snapshot import Snapshot

_MOST_TRIES = 20  # of one item, so that a strategy cannot repeat for ever
_RECENT = "id in (select id from actions where device = ? order by id desc limit 20)"


class RunSurvey:
    """The `Survey` that a strategy is given. It is valid for one choice.

    The strategy runs on the watchdog's thread, while the explorer's thread waits and keeps the
    run's lock. So `device` must be one whose calls leave that lock alone.
    """

    def __init__(
        self, navigator: Navigator, state: RunState, tracker: Tracker, device: ManagedDevice
    ) -> None:
        self.settings = state.settings
        self._navigator = navigator
        self._checklist = navigator.checklist
        self._view = navigator.view
        self._seed = f"{state.settings[ExploreSettings].seed} {state.actions.count}"
        self._store = state.store
        self._analysis = tracker.analysis
        self._device_number = tracker.record.id
        self._device = device
        self._is_closed = False

    def close(self) -> None:
        """Keep a strategy that holds on to the survey from using the device at another time."""
        self._is_closed = True

    @property
    def screen(self) -> Screen:
        return self._navigator.graph.screens[self._view.screen]

    @property
    def here(self) -> list[Item]:
        return sorted(self._navigator.work_in(self._view), key=_in_order_found)

    @property
    def controls(self) -> list[Item]:
        items = (self._checklist.find(self._view.screen, key) for key in self._view.keys)
        pending = {item.id for item in self.here}
        return [
            item
            for item in items
            if item and item.verb is not Verb.FLOW
            if item.id in pending or (item.status is Status.DONE and not item.destroys)
            if item.tries < _MOST_TRIES and item.stumbles < MOST_FAILED_TRIES
        ]

    @cached_property
    def snapshot(self) -> Snapshot:
        return replace(self._analysis.snapshot, unmasked=None, selected={})

    @property
    def toasts(self) -> list[str]:
        self._require_open()
        return list(self._device.latest_toasts())

    @property
    def recent_actions(self) -> list[PastAction]:
        self._require_open()
        mask = self._device.masker.mask_text
        return [
            PastAction(
                sent.id, sent.verb, mask(sent.label), mask(sent.text), sent.screen, sent.result
            )
            for sent in self._store.select(ActionRecord, _RECENT, self._device_number)
        ]

    def screenshot(self) -> bytes | None:
        self._require_open()
        with suppress(DeviceError):
            return self._device.screenshot()
        return None

    def _require_open(self) -> None:
        if self._is_closed:
            raise RuntimeError("a survey is valid only during the choice that it was given for")

    @property
    def best_rank(self) -> Rank:
        return min(+self._checklist.pending_ranks, default=Rank.SECOND_PASS)

    @property
    def heading(self) -> Item | None:
        return self._navigator.heading()

    @cached_property
    def random(self) -> Random:
        return Random(self._seed)

    def pending(self, screen: str) -> list[Item]:
        return sorted(self._navigator.work_on(screen), key=_in_order_found)

    def nearby(self) -> Iterator[tuple[float, Item]]:
        return ((cost, item) for cost, items in self.surroundings() for item in items)

    def surroundings(self) -> Iterator[tuple[float, list[Item]]]:
        offered: set[str] = set()
        pending = self._checklist.pending_ranks.total()
        for route in self._navigator.routes():
            items = [item for item in self._navigator.work_at(route) if item.id not in offered]
            offered.update(item.id for item in items)
            yield route.cost, sorted(items, key=_in_order_found)
            if len(offered) == pending:
                return  # the rest of the map has no work

    def is_taken(self, screen: str) -> bool:
        return self._navigator.is_taken(screen)

    def yield_of(self, screen: str) -> tuple[int, int]:
        return self._checklist.yield_of(screen)

    def kin_results(self, item: Item) -> Mapping[Result, int]:
        return self._checklist.kin_results(item)


def _in_order_found(item: Item) -> int:
    return item.number
