"""Stops a run at every fifth action and resumes it: whether its screens and findings are the same.

Usage: python -m tools.resumes [CASE]... The tests run a slice of it.
"""

from __future__ import annotations

import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from threading import Event

from tapwalk import api
from tapwalk_plugins.phone.launcher import start_phone
from tools.common import ROOT, Targets

STATEFUL = str(ROOT / "tests" / "apps" / "stateful.py")
EVERY = 5
QUICK = [
    *(f"settle.{name}_ms=0" for name in ("steady", "min_quiet", "max_quiet")),
    *("settle.deadline_ms=500", "settle.launch_ms=5000", "explore.screenshots=false"),
]


@dataclass(frozen=True)
class Case:
    app: str
    has_probes: bool
    keeps_phone: bool  # as a real one is kept. A `virtual:` device is a new phone at each resume.

    def explore(self, stop_at: int | None = None) -> api.Report:
        stop = Event()

        def on_progress(progress: api.Progress) -> None:
            if stop_at and progress.actions >= stop_at:
                stop.set()

        with tempfile.TemporaryDirectory() as run, ExitStack() as stack:
            app, device = None, f"virtual:{self.app}"
            chosen = [*QUICK, f"probes.enabled={str(self.has_probes).lower()}"]
            if self.keeps_phone:
                phone = stack.enter_context(start_phone(self.app))
                app, device = phone.package, phone.serial
                chosen += [f"android.adb_port={phone.adb_port}", "findings.replay=false"]
            settings = api.default_settings().with_assignments(chosen)
            watcher = api.Watcher(on_progress, stop)
            report = api.explore(app, device=device, out=run, settings=settings, watcher=watcher)
            return api.resume(run) if stop_at else report

    def differences(self, expected: set[str], stop_at: int) -> list[str]:
        report = self.explore(stop_at)
        found = results_of(report)
        flaws = [f"{'has' if each in found else 'lost'} {each}" for each in expected ^ found]
        flaws += [] if report.run.outcome == "complete" else [report.why]
        return [f"at {stop_at}: {flaw}" for flaw in flaws]


CASES = {
    "demo": Case("demo", has_probes=False, keeps_phone=False),
    "stateful": Case(STATEFUL, has_probes=True, keeps_phone=True),
    "stateful-wiped": Case(STATEFUL, has_probes=True, keeps_phone=False),
}


def results_of(report: api.Report) -> set[str]:
    screens = {f"{screen.name} ({screen.id})" for screen in report.screens.values()}
    return screens | {f"{found.error} ({found.id})" for found in report.findings}


def main() -> None:
    targets = Targets()
    with ProcessPoolExecutor(2) as pool:
        for name in sys.argv[1:] or CASES:
            whole = CASES[name].explore()
            stops = range(EVERY, whole.actions, EVERY)
            trials = pool.map(partial(CASES[name].differences, results_of(whole)), stops)
            flaws = [flaw for trial in trials for flaw in trial]
            verdict = "; ".join(flaws) or "none differs"
            figure = f"{len(stops)} stops in {whole.actions} actions; {verdict}"
            targets.check(name, figure, "none differs", not flaws)
    targets.exit()


if __name__ == "__main__":
    main()
