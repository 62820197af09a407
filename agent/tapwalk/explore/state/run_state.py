"""A run's shared state in memory, over its store."""

from __future__ import annotations

import logging
import time
from collections import Counter
from dataclasses import replace
from typing import Any

from tapwalk.device.protocol import Problem
from tapwalk.drive.analysis import ScreenAnalysis
from tapwalk.drive.events import ActionDone, FindingMade
from tapwalk.drive.extensions import Extensions
from tapwalk.drive.findings import counted
from tapwalk.explore.login.flows import BeforeFlows, Logins
from tapwalk.explore.map.flow_builder import FlowBuilder
from tapwalk.explore.map.graph import Graph
from tapwalk.explore.state.device_group import DeviceGroup
from tapwalk.explore.work.checklist import Checklist
from tapwalk.explore.work.discovery import Discovery
from tapwalk.explore.work.earlier_run import EarlierRun
from tapwalk.explore.work.limits import Limits
from tapwalk.explore.work.links import Links
from tapwalk.explore.work.second_pass import SecondPass
from tapwalk.explore.work.tour import Tour
from tapwalk.settings.loader import Settings
from tapwalk.settings.tables import ExploreSettings, LimitSettings
from tapwalk.store.database import Store
from tapwalk.store.folder import RunFolder
from tapwalk.store.records import ActionRecord, Dump, Finding, Flaw, Purpose, Result, Run, Status
from tapwalk.ui import codec
from tapwalk.ui.snapshot import Snapshot
from tapwalk.ui.text import digest, one_line

log = logging.getLogger(__name__)

DUMPS_PER_SCREEN = 20
TRIED_AGAIN = "tried again after an interruption"


class RunState:
    def __init__(
        self,
        store: Store,
        folder: RunFolder,
        settings: Settings,
        max_depth: int | None,
        before: BeforeFlows,
        earlier: EarlierRun | None,
        extensions: Extensions,
    ) -> None:
        self.extensions = extensions
        self.store = store
        self.folder = folder
        self.settings = settings
        self.run = store.only(Run)
        self.checklist = Checklist(store)
        self.graph = Graph(store)
        self.limits = Limits(settings[LimitSettings], max_depth, self.checklist, self.graph)
        self.links = Links(self.checklist, self.graph)
        self.earlier = earlier
        self.tour = Tour(earlier, self.graph, max_depth) if earlier else None
        self.discovery = Discovery(self.checklist, self.graph, self.limits, self.links, earlier)
        self.second_pass = SecondPass(
            self.checklist, self.graph, settings[LimitSettings].idle_repeats
        )
        self.findings = {finding.id: finding for finding in store.select(Finding)}
        self.actions: int = store.query("select coalesce(max(id), 0) from actions")[0][0]
        dumps = store.query("select id, screen from dumps")
        self._dumps = {dump for dump, _ in dumps}
        self._dumps_per_screen = Counter(screen for _, screen in dumps)
        self.screenshot_tries: Counter[str] = Counter()  # by screen
        self.latest_screen = ""  # that any device was on
        self.group = DeviceGroup()
        self.logins = Logins(before, store, settings)
        self.cut_off: dict[
            int, ActionRecord
        ] = {}  # by device: what was in flight when the run was killed
        self._clock_zero = time.monotonic() - self.run.seconds

    @property
    def seconds(self) -> float:
        """Time spent exploring, over all resumes."""
        return time.monotonic() - self._clock_zero

    def read(self, snapshot: Snapshot) -> ScreenAnalysis:
        return ScreenAnalysis(snapshot, self.settings, self.extensions, self.logins.due_on)

    def update_run(self, **changes: Any) -> None:
        self.run = replace(self.run, **changes)

    def commit(self) -> None:
        self.run = self.store.put(replace(self.run, seconds=self.seconds))
        self.store.commit()
        self.extensions.tell()

    def close_open_actions(self) -> None:
        """Deal with the actions whose end nobody saw, because the run was cut off."""
        for sent in self.close_actions_in_flight():
            if sent.purpose is not Purpose.CHECK:
                self.cut_off.setdefault(sent.device, sent)
                self.interrupt(sent)
        # Cut off in a permission dialog or another app, it never learned where the way led on.
        latest = "id in (select max(id) from actions where key != '' group by device)"
        for sent in self.store.select(ActionRecord, f"{latest} and result = ?", Result.OUTSIDE):
            if sent.led_to not in self.graph.screens:
                self.interrupt(sent)

    def close_actions_in_flight(self) -> list[ActionRecord]:
        self.commit()
        in_flight = list(self.store.select(ActionRecord, "result = 'in flight'"))
        return [self.store.put(replace(sent, result=Result.INTERRUPTED)) for sent in in_flight]

    def record(self, sent: ActionRecord, result: Result, now: ScreenAnalysis) -> ActionRecord:
        """Save and log what came of an action."""
        front = now.snapshot.front
        if now.snapshot.in_app:
            led_to, place = now.identity.id, now.identity.name
        else:
            led_to = place = front.package if front else ""
        if (sent.result, sent.led_to) != (result, led_to):
            what = " ".join(filter(None, [sent.verb, sent.label and f'"{sent.label}"', sent.note]))
            where = f" on device {sent.device}" if len(self.group.slots) > 1 else ""
            log.info("#%d %s %s%s: %s (%s)", sent.id, sent.purpose, what, where, result, place)
            self.extensions.note(ActionDone(sent.id, sent.verb, sent.label, sent.screen, result))
        return self.store.put(replace(sent, result=result, led_to=led_to))

    def interrupt(self, sent: ActionRecord) -> None:
        """Nobody knows whether this action landed, so its item is tried once more."""
        log.info('#%d %s %s "%s": interrupted', sent.id, sent.purpose, sent.verb, sent.label)
        self.store.put(replace(sent, result=Result.INTERRUPTED))
        item = self.checklist.items.get(sent.item)
        if item and (item.status is Status.PENDING or item.action == sent.id):
            self.checklist.update(item, status=Status.PENDING, reason=TRIED_AGAIN)
            self.checklist.record_failed_try(item, "interrupted while it was being tried")

    def keep_dump(self, snapshot: Snapshot, screen: str, *, is_of_new_view: bool = False) -> str:
        """The name of this dump. It is stored unless its screen has enough of them."""
        name = digest(snapshot.pose, [node.text + node.description for node in snapshot.nodes])
        # A ticking clock makes new dumps too, and must leave room for those of new views.
        room = DUMPS_PER_SCREEN if is_of_new_view else DUMPS_PER_SCREEN // 4
        if name not in self._dumps and self._dumps_per_screen[screen] < room:
            self.store.put(Dump(name, screen, codec.pack(snapshot)))
            self._dumps.add(name)
            self._dumps_per_screen[screen] += 1
        return name

    def add_finding(self, problem: Problem, action: int) -> Finding:
        """Count a problem that showed up after the action with this number."""
        self.store.commit()  # its flow is made from the saved actions
        finding = counted(self.findings.get(problem.fingerprint), problem, action)
        if not finding.reproduced:
            finding = FlowBuilder(self.store, self.graph).with_shortest(finding)
        self.extensions.note(FindingMade(finding))
        return self.put_finding(finding)

    def check(self, analysis: ScreenAnalysis) -> None:
        """Have the screen checks look at a new view."""
        screen = analysis.identity.id
        for check, remark in list(self.extensions.remarks(analysis.guard.sight)):
            message = one_line(remark.message, 300)
            self.store.put(
                Flaw(
                    digest(screen, check, message),
                    screen,
                    check,
                    message,
                    tuple(remark.node.bounds) if remark.node else (),
                )
            )

    def put_finding(self, finding: Finding) -> Finding:
        self.findings[finding.id] = self.store.put(finding)
        return finding

    def spent_budget(self, *, keeping_back: float = 0) -> str | None:
        """Which budget is spent, if any. `keeping_back` is a share of the time."""
        chosen = self.settings[ExploreSettings]
        actions, minutes = chosen.max_actions, chosen.max_minutes
        if actions is not None and self.actions >= actions:
            return f"its budget of {actions} actions is spent"
        if minutes is not None and self.seconds >= minutes * 60 * (1 - keeping_back):
            return f"its budget of {minutes:g} minutes is spent"
        return None
