"""Explores the apps with planted bugs and their twins, and plays the findings' flows on both."""

from __future__ import annotations

import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from itertools import groupby, repeat
from pathlib import Path
from statistics import median

from tapwalk import api
from tools.bugs.monkey import run_monkey
from tools.bugs.sound import is_real, unexplained
from tools.bugs.subjects import Sighting, Subject, Target, subjects
from tools.common import Targets


@dataclass(frozen=True)
class Figures:
    """`lengths` has, for each bug that was found, its flow's steps against the fewest possible."""

    subject: Subject
    missed: list[str]
    by_chance: int
    on_twin: list[str]
    findings: int
    unsound_flows: list[str]
    lengths: dict[str, float]
    actions: int
    mapping_actions: int
    has_ended: bool

    def __str__(self) -> str:
        return (
            f"{self.subject.name}: {self.found} of {len(self.subject.bugs)} in {self.actions} "
            f"actions, {self.by_chance} by chance; mapping takes {self.mapping_actions}. "
            f"Missed: {self.missed or 'none'}. Unsound flows: {self.unsound_flows or 'none'}."
        )

    @property
    def found(self) -> int:
        return len(self.subject.bugs) - len(self.missed)


def judge(apps: list[str], scratch: Path, targets: Targets) -> None:
    chosen = [each for each in subjects() if not apps or each.name in apps]
    measured = []
    with ProcessPoolExecutor(2) as pool:
        for each in pool.map(measure, chosen, repeat(scratch)):
            measured.append(each)
            print(f"     {each}", flush=True)
    for group, own in groupby(measured, lambda each: each.subject.group):
        _check(group, list(own), targets)


def _check(group: str, apps: list[Figures], targets: Targets) -> None:
    planted, found = sum(len(each.subject.bugs) for each in apps), sum(each.found for each in apps)
    targets.check(f"{group}, bugs found", f"{found} of {planted}", "90%", found >= 0.9 * planted)
    by_chance = sum(each.by_chance for each in apps)
    targets.check(f"{group}, random inputs find", str(by_chance), "half", found >= 2 * by_chance)
    false = [finding for each in apps for finding in each.on_twin]
    targets.check(f"{group}, false findings on twins", str(false or "none"), "none", not false)
    flows = sum(each.findings for each in apps)
    sound = flows - sum(len(each.unsound_flows) for each in apps)
    name = f"{group}, flows that fail on fresh data and pass on the twin"
    targets.check(name, f"{sound} of {flows}", "90%", sound >= 0.9 * flows)
    length = median(ratio for each in apps for ratio in each.lengths.values())
    targets.check(
        f"{group}, median steps against the fewest", f"{length:.2f}", "1.2", length <= 1.2
    )
    most = max(each.actions / each.mapping_actions for each in apps)
    name = f"{group}, most actions against mapping alone"
    targets.check(name, f"{most:.1f} times", "8", most <= 8 and all(e.has_ended for e in apps))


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
        # The site's twin is Roundup as it is shipped, which the part `sound` explores.
        twins = [] if subject.is_web else [_explore(target, scratch / f"{subject.name}-twin")]
        passes = {
            name for name, flow in flows.items() if not _play(flow, target, scratch).exit_status
        }
    found = subject.match(sightings(report))
    # A bug that the app has of its own shows on the twin too, so its flow cannot pass there.
    planted = [each for each in report.findings if not is_real(subject.name, each)]
    return Figures(
        subject=subject,
        missed=[bug.name for bug in subject.bugs if bug.name not in found],
        by_chance=len(by_chance),
        on_twin=[each for twin in twins for each in unexplained(subject.name, twin)],
        findings=len(planted),
        unsound_flows=[each.error for each in planted if each.id not in fails & passes],
        lengths={
            bug.name: _steps(report.findings[found[bug.name]], target) / len(bug.step)
            for bug in subject.bugs
            if bug.name in found
        },
        actions=report.actions,
        mapping_actions=mapping.actions,
        has_ended=all(each.run.outcome == "complete" for each in (report, *twins)),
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
    out = Path(tempfile.mkdtemp(dir=scratch))
    return api.play(flow, device=target.device, out=out, settings=target.with_settings())


def _reset(target: Target) -> None:
    if command := target.settings.get("findings", {}).get("reset_command"):
        subprocess.run(command, shell=True, check=True)


def _steps(finding: api.Finding, target: Target) -> int:
    """Count as the lists of bugs do: with no `expect`, and on the web no launch or login."""
    left_out = ("Expect", "Play ", "Launch") if target.app else ("Expect",)
    return max(1, sum(not step.startswith(left_out) for step in finding.steps))
