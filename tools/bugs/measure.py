"""Takes the benchmark's figures for one app."""

from __future__ import annotations

import subprocess
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from tapwalk import api
from tools.bugs.monkey import run_monkey
from tools.bugs.subjects import Sighting, Subject, Target

_NUMBERS = count()


@dataclass(frozen=True)
class Figures:
    """`lengths` has, for each bug that was found, its flow's steps against the fewest possible."""

    planted: int
    missed: list[str]
    by_chance: int
    on_twin: list[str]
    findings: int
    unsound_flows: list[str]
    lengths: dict[str, float]
    actions: int
    mapping_actions: int
    has_ended: bool

    @property
    def found(self) -> int:
        return self.planted - len(self.missed)


def measure(subject: Subject, scratch: Path) -> Figures:
    with subject.ready("all", scratch) as target:
        report = _explore(target, scratch / f"{subject.name}-all")
        flows = {
            each.id: report.folder / "findings" / f"{each.id}.toml" for each in report.findings
        }
        fails = {name for name, flow in flows.items() if _play(flow, target, scratch).findings}
        mapping = _explore(target, scratch / f"{subject.name}-mapping", probes={"enabled": False})
        _reset(target)
        by_chance = subject.match(run_monkey(target, report.actions))
    with subject.ready("", scratch) as target:
        twin = _explore(target, scratch / f"{subject.name}-twin")
        passes = {
            name for name, flow in flows.items() if not _play(flow, target, scratch).exit_status
        }
    found = subject.match(sightings(report))
    # A bug that the twin has too is the app's own, and no flow can pass there.
    planted = [each for each in report.findings if each.id not in {f.id for f in twin.findings}]
    return Figures(
        planted=len(subject.bugs),
        missed=[bug.name for bug in subject.bugs if bug.name not in found],
        by_chance=len(by_chance),
        on_twin=[f"{each.kind}: {each.error}" for each in twin.findings],
        findings=len(planted),
        unsound_flows=[each.error for each in planted if each.id not in fails & passes],
        lengths={
            bug.name: _steps(report.findings[found[bug.name]], target) / len(bug.step)
            for bug in subject.bugs
            if bug.name in found
        },
        actions=report.actions,
        mapping_actions=mapping.actions,
        has_ended=report.run.outcome == twin.run.outcome == "complete",
    )


def sightings(report: api.Report) -> list[Sighting]:
    return [
        Sighting(f.kind, report.screen_of(f) or "", f"{f.error} {f.trace}") for f in report.findings
    ]


def _explore(target: Target, out: Path, **tables: dict[str, object]) -> api.Report:
    _reset(target)
    settings = target.with_settings(**tables)
    return api.explore(target.app, device=target.device, out=out, settings=settings)


def _play(flow: Path, target: Target, scratch: Path) -> api.Report:
    _reset(target)
    out = scratch / "plays" / str(next(_NUMBERS))
    return api.play(flow, device=target.device, out=out, settings=target.with_settings())


def _reset(target: Target) -> None:
    if command := target.settings.get("findings", {}).get("reset_command"):
        subprocess.run(command, shell=True, check=True)


def _steps(finding: api.Finding, target: Target) -> int:
    """Count as the lists of bugs do: with no `expect`, and on the web no launch or login."""
    left_out = ("Expect", "Play ", "Launch") if target.app else ("Expect",)
    return max(1, sum(not step.startswith(left_out) for step in finding.steps))
