"""Adaptive waiting at the real pace: its speed beside a fixed wait, and whether it costs screens.

Usage: python -m tools.pace [--slow]. With --slow, two small apps also run at the slow pace.
"""

from __future__ import annotations

import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean

from tools.common import Finished, Targets, corpus, explore, recordings

ACTIONS = 100
SMALL_APPS = ("a2dpvolume", "acrylicpaint", "airunlocker", "bitbar")
UNGUARDED = "--set=guard.enabled=false"


def minutes(run: Finished) -> float:
    """From the first action after the launch to the last."""
    return (run.actions[-1]["t"] - run.actions[1]["t"]) / 60


def actions_a_minute(run: Finished) -> float:
    return (len(run.actions) - 2) / minutes(run)


def elements_a_minute(run: Finished) -> float:
    touched = (line for line in run.actions if line.get("node") is not None or "x" in line)
    places = {
        (line["from"], line["event"], line.get("node") or (line.get("x"), line.get("y")))
        for line in touched
    }
    return len(places) / minutes(run)


def screens(run: Finished) -> set[str]:
    return {screen for (screen,) in run.query("select id from screens")}


def main() -> None:
    targets = Targets()
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(10) as pool:

        def run_all(apps: list[Path], name: str, *options: str) -> list[Finished]:
            def run(app: Path) -> Finished:
                return explore(app, Path(folder, name, app.name), UNGUARDED, *options)

            return list(pool.map(run, apps))

        real = ("--set=phone.pace=real", f"--max-actions={ACTIONS}")
        adaptive = run_all(recordings(), "adaptive", *real)
        fixed = run_all(recordings(), "fixed", *real, "--set=settle.fixed_ms=1000")
        ours, theirs = (fmean(map(actions_a_minute, runs)) for runs in (adaptive, fixed))
        figure = f"{ours:.1f} against {theirs:.1f} actions a minute, {ours / theirs:.2f} times"
        targets.check("speed beside a fixed wait", figure, "1.8 times", ours / theirs >= 1.8)
        distinct = fmean(map(elements_a_minute, adaptive))
        targets.check("distinct elements a minute", f"{distinct:.1f}", "70", distinct >= 70)

        small = [corpus() / "apps" / name for name in SMALL_APPS]
        instant = run_all(small, "instant")
        paces = {"real": small, "slow": small[:3:2]} if "--slow" in sys.argv else {"real": small}
        for pace, apps in paces.items():
            for app, run in zip(apps, run_all(apps, pace, f"--set=phone.pace={pace}"), strict=True):
                differing = screens(run) ^ screens(instant[small.index(app)])
                freezes = len(run.summary["findings"])
                figure = (
                    f"{len(differing)} screens differ from the instant pace, {freezes} findings"
                )
                targets.check(f"{app.name}, {pace}", figure, "none", not differing and not freezes)
    targets.exit()


if __name__ == "__main__":
    main()
