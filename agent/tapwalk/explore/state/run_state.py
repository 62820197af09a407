"""The state that all the devices of a run share."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from tapwalk.device.protocol import WritingRequest
from tapwalk.drive.analysis import Restraint, ScreenAnalysis
from tapwalk.drive.extensions import Extensions
from tapwalk.drive.findings import FindingLog
from tapwalk.drive.progress import Progress, Watcher
from tapwalk.explore.map.graph import Graph
from tapwalk.explore.state.action_log import ActionLog
from tapwalk.explore.state.budget import Budget
from tapwalk.explore.state.device_group import DeviceGroup
from tapwalk.explore.user_flows.handlers import Handlers
from tapwalk.explore.user_flows.loading import UserFlows
from tapwalk.explore.user_flows.logins import Logins
from tapwalk.explore.user_flows.setups import Setups
from tapwalk.explore.work.atlas import Atlas
from tapwalk.explore.work.checklist import Checklist
from tapwalk.explore.work.data_log import DataLog
from tapwalk.explore.work.denied_screens import DeniedScreens
from tapwalk.explore.work.discovery import Discovery
from tapwalk.explore.work.earlier_run import EarlierRun
from tapwalk.explore.work.form_parts import opens_chooser
from tapwalk.explore.work.input_values import key_naming
from tapwalk.explore.work.limits import Limits
from tapwalk.explore.work.probe_list import ProbeList
from tapwalk.explore.work.protection import Protection
from tapwalk.explore.work.second_pass import SecondPass
from tapwalk.explore.work.shared_controls import SharedControls
from tapwalk.explore.work.tour import Tour
from tapwalk.settings.loader import Settings
from tapwalk.settings.tables import GuardSettings, InputSettings, LimitSettings
from tapwalk.store.database import Store
from tapwalk.store.folder import RunFolder
from tapwalk.store.reasons import CHOSEN_TEXT
from tapwalk.store.records import ActionRecord, Run, Status, Write
from tapwalk.ui.node import Role
from tapwalk.ui.snapshot import Snapshot
from tapwalk.ui.text import digest


class RunState:
    """Holds the parts of one exploration, and commits their changes together.

    The parts stage their changes in `store`, and nothing is saved until `commit`. While explorers
    are running, a thread must hold `group.lock` to use any of them.
    """

    def __init__(
        self,
        store: Store,
        folder: RunFolder,
        settings: Settings,
        max_depth: int | None,
        flows: UserFlows,
        earlier: EarlierRun | None,
        extensions: Extensions,
        watcher: Watcher,
    ) -> None:
        self.extensions = extensions
        self.watcher = watcher
        self.store = store
        self.folder = folder
        self.settings = settings
        self.run = store.only(Run)
        self.checklist = Checklist(store)
        self.graph = Graph(store)
        self.atlas = Atlas(self.graph, self.checklist)
        self.probes = ProbeList(store)
        self.data = DataLog(store, self.checklist, settings)
        self.denied = DeniedScreens(self.checklist, self.graph, settings[GuardSettings])
        self.limits = Limits(settings[LimitSettings], max_depth, self.checklist, self.graph)
        self.shared = SharedControls(self.checklist, self.graph, settings[LimitSettings].alike_rows)
        self.earlier = earlier
        self.tour = Tour(earlier, self.graph, max_depth) if earlier else None
        self.discovery = Discovery(self.checklist, self.graph, self.limits, earlier)
        self.second_pass = SecondPass(
            self.checklist, self.graph, settings[LimitSettings].idle_repeats
        )
        self.logins = Logins(flows, store, settings)
        self.handlers = Handlers(flows, store)
        self.setups = Setups(flows, store, settings)
        self.group = DeviceGroup()
        self.findings = FindingLog(store, extensions)
        self.actions = ActionLog(store, self.checklist, extensions, self.group)
        login_steps = sum(len(flow.steps) for flow in flows.logins)
        self.budget = Budget(settings, self.run.seconds, self.actions, self.findings, login_steps)
        self.screenshot_tries: Counter[str] = Counter()  # by screen
        typed = store.select(ActionRecord, "verb = 'type' and note = ?", CHOSEN_TEXT)
        self.chosen_texts = {(self.atlas.place(t.screen), t.key): t.text for t in typed}
        """What the strategy last typed, by place and key. Routes type it again."""
        self.commits = 0
        self.latest_screen = ""  # the last screen that any device was on

    def analyse(self, snapshot: Snapshot, device: int = 0) -> ScreenAnalysis:
        """Analyse a snapshot. Give the number of the device, if it is what that is showing."""

        def restrain(analysis: ScreenAnalysis) -> dict[str, Restraint]:
            held = Protection(self.data, device)(analysis) | self.denied.restraints(analysis)
            return held | self.logins.restraints(analysis)

        return ScreenAnalysis(
            snapshot,
            self.settings,
            self.extensions,
            self.logins.due_on,
            restrain if device else None,
            self.graph.screens,
        )

    def chosen_text(self, analysis: ScreenAnalysis, key: str) -> str | None:
        texts = self.chosen_texts
        return texts.get((self.atlas.place_of(analysis), key)) if texts else None

    def note_stage_played(self, key: str, reached: str) -> None:
        """Note whether a stage has led on, so that a secret that is turned down is given up."""
        stage, are_same = self.setups.stages[key], self.atlas.are_namesakes
        is_held_up = are_same(stage.screen, reached) or self.atlas.is_popup(reached)
        is_missed = is_held_up and not are_same(stage.led_to, reached)
        self.setups.update_stage(key, misses=stage.misses + 1 if is_missed else 0)

    def note_writes(self, requests: Iterable[WritingRequest]) -> None:
        number = self.actions.count
        for place, each in enumerate(requests):
            name = digest(number, place, time.monotonic())
            self.store.put(Write(name, number, each.method, each.path, each.status))

    def note_matched_values(self, analysis: ScreenAnalysis) -> None:
        """Note which keys of `inputs.values` name a field or a choice of this screen."""
        given = self.settings[InputSettings]
        nodes = (each.node for each in analysis.elements if given.values)
        entries = (n for n in nodes if n.role is Role.FIELD or n.checkable or opens_chooser(n))
        keys = filter(None, (key_naming(node, given) for node in entries))
        self.update_run(matched_values=tuple(dict.fromkeys((*self.run.matched_values, *keys))))

    def update_run(self, **changes: Any) -> None:
        self.run = replace(self.run, **changes)

    def commit(self) -> None:
        """Save every staged change in one transaction, and then tell the listeners."""
        self.run = self.store.put(replace(self.run, seconds=self.budget.seconds))
        self.store.commit()
        self.commits += 1
        self.extensions.tell()

    def report_progress(self, doing: str) -> None:
        counts, probes = self.checklist.counts, self.probes.counts
        progress = Progress(
            app=self.run.app,
            screen=doing,
            actions=self.actions.count,
            screens=len(self.graph.screens),
            settled=counts.total() - counts[Status.PENDING],
            total=counts.total(),
            findings=sum(finding.counts for finding in self.findings.by_id.values()),
            seconds=self.budget.seconds,
            screen_id=self.latest_screen,
            probes=(probes.total() - probes[Status.PENDING], probes.total()),
        )
        self.watcher.on_progress(progress)
