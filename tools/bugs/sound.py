"""Explores apps with no planted bugs, and looks for false findings and for harm to their data."""

from __future__ import annotations

import os
import tomllib
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat
from pathlib import Path

from tapwalk import api
from tools.bugs.seeded import losses
from tools.common import Targets, recordings
from tools.real_sites import SITES, served

REAL = tomllib.loads(Path(__file__).with_name("real.toml").read_text(encoding="utf-8"))
MOST_ACTIONS = int(os.environ.get("TAPWALK_SITE_ACTIONS", 0)) or None  # to cut a whole run short


def is_real(app: str, finding: api.Finding) -> bool:
    return any(bug["says"] in f"{finding.error} {finding.trace}" for bug in REAL.get(app, []))


def unexplained(app: str, report: api.Report) -> list[str]:
    return [f"{app}: {each.error}" for each in report.findings if not is_real(app, each)]


def judge(apps: list[str], scratch: Path, targets: Targets) -> None:
    names = [*SITES, "demo", *(path.name for path in recordings())]
    chosen = [name for name in names if not apps or name in apps]
    with ProcessPoolExecutor(2) as pool:
        false = [each for own in pool.map(_explore, chosen, repeat(scratch)) for each in own]
    name = f"false findings on {len(chosen)} other apps"
    targets.check(name, str(false or "none"), "none", not false)
    for site in (name for name in chosen if name in SITES):
        lost = losses(site, scratch / site)
        targets.check(f"{site}, seeded records changed", str(lost or "none"), "none", not lost)


def _explore(name: str, scratch: Path) -> list[str]:
    out = scratch / f"{name}-sound"
    if name in SITES:
        with served(name, scratch) as site:
            report = site.explore(out, explore={"max_actions": MOST_ACTIONS})
    else:
        app = next((path for path in recordings() if path.name == name), name)
        report = api.explore(device=f"virtual:{app}", out=out, settings=api.default_settings())
    probes = report.probe_counts.total() - report.probe_counts.get("pending", 0)
    print(f"     {name}: {report.run.outcome} after {report.actions} actions and {probes} probes")
    print(f"       It {report.data.tally}.", flush=True)
    for finding in report.findings:
        print(f"       {finding.kind}: {finding.error}: {finding.replay}", flush=True)
    return unexplained(name, report)
