"""A run's shared state in memory, over its store."""

from __future__ import annotations

import time
from collections import Counter
from dataclasses import replace
from typing import Any

from tapwalk.device.protocol import Problem
from tapwalk.explore.checklist import Checklist
from tapwalk.explore.discovery import Discovery
from tapwalk.explore.graph import Graph
from tapwalk.explore.limits import Limits
from tapwalk.explore.routes import Router
from tapwalk.explore.second_pass import SecondPass
from tapwalk.settings import LimitSettings, Settings
from tapwalk.store.database import Store
from tapwalk.store.folder import RunFolder
from tapwalk.store.records import Dump, Finding, Result, Run, Sent
from tapwalk.ui import codec
from tapwalk.ui.snapshot import Snapshot
from tapwalk.ui.text import digest, one_line

DUMPS_PER_SCREEN = 20
TRIED_AGAIN = "tried again after an interruption"


class Ledger:
    def __init__(
        self, store: Store, folder: RunFolder, settings: Settings, max_depth: int | None
    ) -> None:
        self.store = store
        self.folder = folder
        self.settings = settings
        self.run = next(store.select(Run))
        self.checklist = Checklist(store)
        self.graph = Graph(store)
        self.limits = Limits(settings[LimitSettings], max_depth, self.checklist, self.graph)
        self.discovery = Discovery(self.checklist, self.graph, self.limits)
        self.second_pass = SecondPass(self.checklist, self.graph)
        self.findings = {finding.id: finding for finding in store.select(Finding)}
        self.actions: int = store.query("select coalesce(max(id), 0) from actions")[0][0]
        dumps = store.query("select id, screen from dumps")
        self._dumps = {dump for dump, _ in dumps}
        self._dumps_per_screen = Counter(screen for _, screen in dumps)
        self.pictured: set[str] = set()
        self._clock_zero = time.monotonic() - self.run.seconds

    @property
    def seconds(self) -> float:
        """Time spent exploring, over all resumes."""
        return time.monotonic() - self._clock_zero

    def update_run(self, **changes: Any) -> None:
        self.run = replace(self.run, **changes)

    def commit(self) -> None:
        self.run = self.store.put(replace(self.run, seconds=self.seconds))
        self.store.commit()

    def close_open_actions(self) -> None:
        """After a kill nobody knows whether the last action landed, so its item is tried again."""
        for sent in list(self.store.select(Sent, "result = 'in flight'")):
            self.store.put(replace(sent, result=Result.INTERRUPTED))
            if item := self.checklist.items.get(sent.item):
                self.checklist.update(item, reason=TRIED_AGAIN)
                self.checklist.stumble(item, "interrupted while it was being tried")

    def keep_dump(self, snapshot: Snapshot, screen: str) -> str:
        """The name of this dump. It is stored unless its screen has enough of them."""
        name = digest(snapshot.pose, [node.text + node.description for node in snapshot.nodes])
        if name not in self._dumps and self._dumps_per_screen[screen] < DUMPS_PER_SCREEN:
            self.store.put(Dump(name, screen, codec.pack(snapshot)))
            self._dumps.add(name)
            self._dumps_per_screen[screen] += 1
        return name

    def add_finding(self, problem: Problem, view: str, sent: Sent | None) -> Finding:
        """Count a problem that showed up after `sent`, which was done from `view`."""
        fingerprint = digest(problem.cause)
        screen = self.graph.screen_of(view)
        steps = self._steps_to(view, sent.key if sent else "")
        finding = self.findings.get(fingerprint) or Finding(
            fingerprint,
            problem.kind,
            one_line(problem.error, 300),
            problem.trace,
            screen,
            steps,
            (),
        )
        if len(steps) < len(finding.steps):
            finding = replace(finding, screen=screen, steps=steps)
        finding = replace(finding, actions=(*finding.actions, sent.id if sent else self.actions))
        self.findings[fingerprint] = self.store.put(finding)
        return finding

    def _steps_to(self, view: str, last_key: str) -> tuple[str, ...]:
        routes = Router(self.graph, commits=lambda screen, key: False).from_launch()
        route = next((route for route in routes if route.view.id == view), None) if view else None
        moves = [(hop.source, hop.key) for hop in (route.hops() if route else [])]
        moves.append((view, last_key))
        items = (self.checklist.find(self.graph.screen_of(source), key) for source, key in moves)
        return tuple(item.id for item in items if item)
