"""Several phones at the real pace: on one run, and on one daemon.

Usage: python -m tools.phones [run | daemon]
"""

from __future__ import annotations

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import fmean

from tools.common import TAPWALK, Finished, Targets, explore, town

REAL = "--set=phone.pace=real"
CROWDS = (1, 12, 24, 36)
MINUTES = 0.5


def seconds(run: Finished) -> float:
    return run.summary["seconds"]


def sharing_a_run(folder: Path, targets: Targets) -> None:
    app = town(folder, 80)
    alone = explore(app, folder / "one", REAL)
    four = explore(app, folder / "four", REAL, *[f"--device=virtual:{app}"] * 3)
    gain = seconds(alone) / seconds(four)
    figure = f"{seconds(four):.0f} against {seconds(alone):.0f} s, {gain:.2f} times as fast"
    is_same = four.summary["elements"] == alone.summary["elements"]
    targets.check("four phones on one app", figure, "3 times", gain >= 3 and is_same)


def actions_a_minute(folder: Path, app: Path, phones: int) -> float:
    """The mean over phones, each by its journal and once all have started."""
    home = f"--home={folder / 'home'}"
    quiet = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        [*TAPWALK, "daemon", home, f"--virtual-jobs={phones}"], **quiet
    ) as daemon:
        daemon.stdout.readline()
        runs = [Finished(folder / str(number), {}) for number in range(phones)]
        for run in runs:
            order = [home, f"--device=virtual:{app}", f"--out={run.folder}", REAL]
            subprocess.run([*TAPWALK, "submit", *order], check=True, **quiet)
        while not all((run.folder / "screenshots").exists() for run in runs):
            time.sleep(0.5)
        before = [len(run.actions) for run in runs]
        time.sleep(60 * MINUTES)
        sent = [len(run.actions) - count for run, count in zip(runs, before, strict=True)]
        daemon.terminate()
    return fmean(sent) / MINUTES


def sharing_a_daemon(folder: Path) -> None:
    app = town(folder, 400)
    lone = 0.0
    for phones in CROWDS:
        speed = actions_a_minute(folder / f"crowd{phones}", app, phones)
        lone = lone or speed
        print(f"{phones} phones: {speed:.1f} actions a minute each, {speed / lone:.0%}", flush=True)
        if speed < 0.9 * lone:
            break


def main() -> None:
    targets = Targets()
    with tempfile.TemporaryDirectory() as folder:
        if sys.argv[1:] != ["daemon"]:
            sharing_a_run(Path(folder), targets)
        if sys.argv[1:] != ["run"]:
            sharing_a_daemon(Path(folder))
    targets.exit()


if __name__ == "__main__":
    main()
