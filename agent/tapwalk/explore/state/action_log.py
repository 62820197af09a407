"""The actions of a run: their numbers, their results and the dumps that they were sent on."""

from __future__ import annotations

import logging
from collections.abc import Container
from dataclasses import replace

from tapwalk.drive.analysis import ScreenAnalysis
from tapwalk.drive.events import ActionDone
from tapwalk.drive.extensions import Extensions
from tapwalk.explore.state.device_group import DeviceGroup
from tapwalk.explore.work.checklist import Checklist
from tapwalk.store.database import Store
from tapwalk.store.reasons import TRIED_AGAIN
from tapwalk.store.records import ActionRecord, Dump, Purpose, Result, Status
from tapwalk.ui import codec
from tapwalk.ui.action import Verb
from tapwalk.ui.snapshot import Snapshot
from tapwalk.ui.text import digest

log = logging.getLogger(__name__)

DUMPS_PER_SCREEN = 20

_IS_WANTED = """
    select not exists (select 1 from dumps where id = ?)
    and (select count(*) from dumps where screen = ?) < ?
"""
_LATEST_MOVES = """
    select (select id from actions where key != '' and device = devices.id order by id desc limit 1)
    from devices
"""


class ActionLog:
    """Numbers the actions of all devices, and stages what came of each.

    `Tracker` and `Replayer` write to it. A resumed run must call `close_open_actions` first.
    """

    def __init__(
        self, store: Store, checklist: Checklist, extensions: Extensions, group: DeviceGroup
    ) -> None:
        self._store = store
        self._checklist = checklist
        self._extensions = extensions
        self._group = group
        self.count: int = store.query("select coalesce(max(id), 0) from actions")[0][0]
        self.cut_off: dict[int, ActionRecord] = {}  # by device: what was in flight at a kill

    def add_second_input(self, sent: ActionRecord) -> None:
        """Count the second input of a verb that has two, as an action of its own."""
        self.count += 1
        verb = Verb.TAP if sent.verb is Verb.DOUBLE_TAP else Verb.BACK
        second = ActionRecord(
            self.count, sent.device, sent.at, sent.purpose, verb, probe=sent.probe
        )
        self._store.put(replace(second, result=Result.CHANGED, note=f"as part of #{sent.id}"))

    def record(
        self, sent: ActionRecord, result: Result, now: ScreenAnalysis, screen: str = ""
    ) -> ActionRecord:
        """Stage the result of an action. A new or corrected result is logged and announced.

        `screen` is the id to record, if the screen that is showing is not on the map.
        """
        front = now.snapshot.front
        if now.snapshot.in_app:
            led_to, place = screen or now.identity.id, now.identity.name
        else:
            led_to = place = front.package if front else ""
        if (sent.result, sent.led_to) != (result, led_to):
            what = " ".join(filter(None, [sent.verb, sent.label and f'"{sent.label}"', sent.note]))
            where = f" on device {sent.device}" if len(self._group.slots) > 1 else ""
            log.info("#%d %s %s%s: %s (%s)", sent.id, sent.purpose, what, where, result, place)
            self._extensions.note(ActionDone(sent.id, sent.verb, sent.label, sent.screen, result))
        return self._store.put(
            replace(sent, result=result, led_to=led_to, address=now.snapshot.address)
        )

    def interrupt(self, sent: ActionRecord) -> None:
        """Mark an action whose result is unknown, and make its item pending again."""
        log.info('#%d %s %s "%s": interrupted', sent.id, sent.purpose, sent.verb, sent.label)
        self._store.put(replace(sent, result=Result.INTERRUPTED))
        item = self._checklist.with_id(sent.item)
        if item and (item.status is Status.PENDING or item.action == sent.id):
            self._checklist.update(item, status=Status.PENDING, reason=TRIED_AGAIN)
            self._checklist.record_failed_try(item, "interrupted while it was being tried")

    def close_open_actions(self, screens: Container[str]) -> None:
        """Interrupt the actions whose result was never seen because the process was killed."""
        for sent in self.close_actions_in_flight():
            if sent.purpose is not Purpose.CHECK:
                self.cut_off.setdefault(sent.device, sent)
                self.interrupt(sent)
        # A move that was killed in a permission dialog or in another app has no target yet.
        for sent in list(self._store.select(ActionRecord, f"id in ({_LATEST_MOVES})")):
            if sent.result is Result.OUTSIDE and sent.led_to not in screens:
                self.interrupt(sent)

    def close_actions_in_flight(self) -> list[ActionRecord]:
        self._store.commit()
        in_flight = list(self._store.select(ActionRecord, "result = 'in flight'"))
        return [self._store.put(replace(sent, result=Result.INTERRUPTED)) for sent in in_flight]

    def keep_dump(self, snapshot: Snapshot, screen: str, *, is_of_new_view: bool = False) -> str:
        """Return the id of a snapshot's dump, and stage the dump unless its screen has enough."""
        name = digest(snapshot.pose, [node.text + node.description for node in snapshot.nodes])
        # A ticking clock makes new dumps too, and must leave room for those of new views.
        room = DUMPS_PER_SCREEN if is_of_new_view else DUMPS_PER_SCREEN // 4
        self._store.flush(Dump)
        if self._store.query(_IS_WANTED, name, screen, room)[0][0]:
            self._store.put(Dump(name, screen, codec.pack(snapshot)))
        return name
