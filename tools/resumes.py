"""Stops a run at every fifth action and resumes it: whether its screens and findings are the same.

Usage: python -m tools.resumes [probes]. Without `probes` it only maps. The tests run a slice of it.
"""

from __future__ import annotations

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from threading import Event

from tapwalk import api
from tools.common import ROOT, Targets

APPS = {"demo": "demo", "stateful": ROOT / "tests" / "apps" / "stateful.py"}
EVERY = 5
EVERY_WITH_PROBES = 35


def results_of(report: api.Report) -> set[str]:
    screens = {f"{screen.name} ({screen.id})" for screen in report.screens.values()}
    return screens | {f"{found.error} ({found.id})" for found in report.findings}


def explored(app: Path | str, *, has_probes: bool, stop_at: int | None = None) -> api.Report:
    """Explore an app. Each stop ends its virtual phone too, as it does for a user."""
    chosen = {"explore": {"screenshots": False}, "probes": {"enabled": has_probes}}
    stop = Event()

    def on_progress(progress: api.Progress) -> None:
        if stop_at and progress.actions >= stop_at:
            stop.set()

    with tempfile.TemporaryDirectory() as run:
        settings, watcher = api.default_settings().updated(chosen), api.Watcher(on_progress, stop)
        report = api.explore(device=f"virtual:{app}", out=run, settings=settings, watcher=watcher)
        return api.resume(run) if stop_at else report


def differences(app: Path | str, has_probes: bool, expected: set[str], stop_at: int) -> list[str]:
    report = explored(app, has_probes=has_probes, stop_at=stop_at)
    found = results_of(report)
    flaws = [f"lost {each}" for each in expected - found] + [f"has {e}" for e in found - expected]
    flaws += [] if report.run.outcome == "complete" else [report.why]
    return [f"at {stop_at}: {flaw}" for flaw in flaws]


def main() -> None:
    targets, has_probes = Targets(), sys.argv[1:] == ["probes"]
    every = EVERY_WITH_PROBES if has_probes else EVERY
    with ProcessPoolExecutor(2) as pool:
        for name, app in APPS.items():
            whole = explored(app, has_probes=has_probes)
            stops = range(every, whole.actions, every)
            trials = pool.map(partial(differences, app, has_probes, results_of(whole)), stops)
            flaws = [flaw for trial in trials for flaw in trial]
            verdict = "; ".join(flaws) or "none differs"
            figure = f"{len(stops)} stops in {whole.actions} actions; {verdict}"
            targets.check(name, figure, "none differs", not flaws)
    targets.exit()


if __name__ == "__main__":
    main()
