"""The `--handler` flows, which close popups, and the limits that keep them from looping."""

from __future__ import annotations

import logging
from collections import Counter
from dataclasses import replace
from typing import Any

from tapwalk.explore.user_flows.loading import UserFlows
from tapwalk.explore.user_flows.triggered import TriggeredFlow, is_about
from tapwalk.flows.driver import FlowDriver
from tapwalk.flows.format import Step
from tapwalk.flows.player import Player
from tapwalk.store.database import Store
from tapwalk.store.records import Handler, Verdict
from tapwalk.ui.identity import identify
from tapwalk.ui.snapshot import Snapshot, WindowKind
from tapwalk.ui.text import digest, without_times

log = logging.getLogger(__name__)

_TRIES_ON_A_POPUP = 2
_MOST_IN_A_ROW = 20
_MOST_SCREENS_GIVEN_UP = 10
_LEFT_TO_RECOVERY = (WindowKind.HOME, WindowKind.LOCK, WindowKind.ERROR)


class Handlers:
    """The record of each handler, which all the devices of a run share."""

    def __init__(self, flows: UserFlows, store: Store) -> None:
        self._store = store
        self.secrets = flows.secrets
        self._flows = flows.handlers
        self.records = store.keep_only(
            Handler, [Handler(flow.name, flow.as_one_step(public={})) for flow in self._flows]
        )

    def due_on(self, snapshot: Snapshot, awaited: Step | None = None) -> TriggeredFlow | None:
        """Return a handler whose popup is showing, unless the `awaited` step is meant for that."""
        if snapshot.front is None or snapshot.front.kind in _LEFT_TO_RECOVERY:
            return None
        for flow in self._flows:
            nodes, given_up_on = flow.showing(snapshot), self.records[flow.name].given_up_on
            if (
                nodes
                and len(given_up_on) < _MOST_SCREENS_GIVEN_UP
                and identify(snapshot).id not in given_up_on
                and not is_about(awaited, nodes[0], snapshot)
            ):
                return flow
        return None

    def update(self, name: str, **changes: Any) -> None:
        self.records[name] = self._store.put(replace(self.records[name], **changes))


class HandlerPlayer:
    """Plays handlers on one driver.

    Its owner calls `close_popups` wherever one may be showing, and `note_progress` once the run has
    got past them. A popup that comes back before that has not really been closed.
    """

    def __init__(self, handlers: Handlers, driver: FlowDriver) -> None:
        self._handlers = handlers
        self._driver = driver
        self._in_a_row: Counter[str] = Counter()  # by what the popup says
        self.playing: str | None = None  # the handler whose inputs the driver is sending

    def note_progress(self) -> None:
        self._in_a_row.clear()

    def close_popups(self, awaited: Step | None = None) -> None:
        """Play handlers until none is due. Raises `AppFailed` if a look finds the app dead."""
        handlers = self._handlers
        while handlers.records and (flow := handlers.due_on(self._driver.shown, awaited)):
            shown = self._driver.shown
            said = digest(flow.name, [without_times(node.wording) for node in shown.nodes])
            is_stubborn = self._in_a_row[said] >= _TRIES_ON_A_POPUP
            if is_stubborn or self._in_a_row.total() >= _MOST_IN_A_ROW:
                self._give_up(flow.name, shown)
            else:
                self._in_a_row[said] += 1
                self._play(flow)

    def _play(self, flow: TriggeredFlow) -> None:
        log.info("Playing %s", flow.name)
        record, reads_toasts = self._handlers.records[flow.name], self._driver.reads_toasts
        self._handlers.update(flow.name, plays=record.plays + 1)
        player = Player(self._driver, flow.flow, self._handlers.secrets)
        self.playing = flow.name
        try:
            first = len(flow.flow.steps) - len(flow.steps) + 1
            for number, step in enumerate(flow.steps, start=first):
                if (played := player.play(step, guarded=False)).verdict is Verdict.FAILED:
                    why = f"step {number}, {step}: {played.note.rstrip('.')}"
                    log.warning("%s failed: %s", flow.name, why)
                    self._handlers.update(flow.name, why=why)
                    return
            self._handlers.update(flow.name, step=flow.as_one_step(player.public))
        finally:
            self.playing, self._driver.reads_toasts = None, reads_toasts

    def _give_up(self, name: str, shown: Snapshot) -> None:
        record, screen = self._handlers.records[name], identify(shown)
        log.warning("%s does not get rid of %s, which is explored instead.", name, screen.name)
        why = record.why or f"its first target kept showing on {screen.name}"
        self._handlers.update(name, why=why, given_up_on=(*record.given_up_on, screen.id))
