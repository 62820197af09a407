"""A run as it stands in run.db, whether it has ended, is going on or was killed."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from tapwalk.drive.guard import rule_names
from tapwalk.settings import GuardSettings
from tapwalk.store.database import Store
from tapwalk.store.folder import RunFolder
from tapwalk.store.records import (
    Edge,
    Finding,
    Item,
    Outcome,
    Position,
    Run,
    Screen,
    Status,
)


@dataclass(frozen=True)
class Transition:
    """One control of one screen, and one place that it led to."""

    source: str
    target: str  # a screen, or what the action led to instead: "crash", "anr" or a package
    action: str
    label: str
    count: int
    varies: bool  # the same control has also led elsewhere


@dataclass(frozen=True)
class Clicks:
    landed: int  # by the node click
    fallback: int  # by the gesture that stands in for it
    undelivered: int
    stale: int  # held back because the node had moved or gone

    @property
    def attempted(self) -> int:
        return self.landed + self.fallback + self.undelivered + self.stale


@dataclass(frozen=True)
class Report:
    folder: Path
    run: Run
    devices: list[Position]
    screens: dict[str, Screen]
    items: dict[str, Item]  # the checklist, in the order found
    transitions: list[Transition]
    findings: list[Finding]
    actions: int
    clicks: Clicks
    permissions: list[str]  # how each request was answered

    @cached_property
    def counts(self) -> Counter[Status]:
        return Counter(item.status for item in self.items.values())

    @property
    def device_names(self) -> str:
        kinds = Counter(f"{device.model}, {device.system}" for device in self.devices)
        return "; ".join(f"{n} × {kind}" if n > 1 else kind for kind, n in kinds.items())

    @property
    def exit_status(self) -> int:
        if self.run.outcome is Outcome.INTERRUPTED:
            return 3
        return 1 if self.findings else 0

    @cached_property
    def rule_matches(self) -> dict[str, int]:
        """How many items each of the user's rules matched, so that a zero stands out."""
        matches = Counter(rule for item in self.items.values() for rule in item.rules)
        guard = GuardSettings.model_validate(self.run.settings.get("guard", {}))
        return {rule: matches[rule] for rule in rule_names(guard)}

    def reason(self, item: Item) -> str:
        if item.status is Status.PENDING:
            is_live = self.run.outcome is Outcome.RUNNING
            return "not tried yet" if is_live else f"the run stopped first: {self.run.why}"
        return item.reason

    def steps(self, finding: Finding) -> list[str]:
        """How to bring a finding about, as sentences."""
        items = (self.items[step] for step in finding.steps)
        return [
            f"Launch {self.run.app}",
            *(f'On {self.screens[i.screen].name}, {spoken(i.verb)} "{i.label}"' for i in items),
        ]

    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "app": self.run.app,
            "app_version": self.run.app_version,
            "devices": [
                {"address": device.address, "model": device.model, "system": device.system}
                for device in self.devices
            ],
            "run": str(self.folder),
            "outcome": self.run.outcome,
            "why": self.run.why,
            "actions": self.actions,
            "screens": len(self.screens),
            "transitions": len(self.transitions),
            "seconds": round(self.run.seconds, 2),
            "elements": {"total": len(self.items)} | {s.value: self.counts[s] for s in Status},
            "clicks": vars(self.clicks),
            "outages": self.run.outages,
            "rules": self.rule_matches,
            "permissions": self.permissions,
            "findings": [
                {
                    "kind": finding.kind,
                    "error": finding.error,
                    "fingerprint": finding.id,
                    "count": len(finding.actions),
                    "flow": None,
                    "details": f"findings/{finding.id}.md",
                    "steps": self.steps(finding),
                }
                for finding in self.findings
            ],
        }


def spoken(verb: str) -> str:
    return {"type": "type into", "enter": "press Enter in"}.get(verb, verb.replace("_", " "))


def read_report(path: Path | str) -> Report:
    """Read the run in this folder. It needs no device."""
    folder = RunFolder(Path(path))
    with folder.open() as store:
        is_live = folder.is_owned()
        with store.frozen():
            store.check_integrity()
            report = report_of(store, folder)
    if report.run.outcome is Outcome.RUNNING and not is_live:
        killed = replace(report.run, outcome=Outcome.INTERRUPTED, why="its process was killed")
        return replace(report, run=killed)
    return report


def report_of(store: Store, folder: RunFolder) -> Report:
    run = store.only(Run)
    items = {item.id: item for item in store.select(Item, "state = ''")}
    taps = Counter(
        dict(
            store.query(
                "select iif(result = 'not delivered', 'undelivered', "
                "iif(is_fallback, 'fallback', 'landed')), count(*) "
                "from actions where verb = 'tap' group by 1"
            )
        )
    )
    answers = store.query(
        "select note from actions where purpose = 'recover' and verb = 'tap' and note != ''"
    )
    return Report(
        folder=folder.path,
        run=run,
        devices=list(store.select(Position)),
        screens={screen.id: screen for screen in store.select(Screen)},
        items=items,
        transitions=_transitions(store, items),
        findings=list(store.select(Finding)),
        actions=store.query("select count(*) from actions")[0][0],
        clicks=Clicks(taps["landed"], taps["fallback"], taps["undelivered"], run.stale),
        permissions=[note for (note,) in answers],
    )


def _transitions(store: Store, items: dict[str, Item]) -> list[Transition]:
    screen_of = dict(store.query("select id, screen from views"))
    outcomes: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for edge in store.select(Edge, "count > 0 and source != ''"):
        source, target = screen_of[edge.source], screen_of.get(edge.target, "")
        stayed = target in ("", source)
        outcomes[source, edge.key][edge.via if edge.via and stayed else target] += edge.count
    labels = {(item.screen, item.key): item.label for item in items.values()}
    return [
        Transition(
            source,
            target,
            key.partition(" ")[0],
            labels.get((source, key), ""),
            count,
            len(led) > 1,
        )
        for (source, key), led in outcomes.items()
        for target, count in led.items()
        if target not in ("", source)
    ]
