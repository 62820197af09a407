"""What a step, `--help` and the demo cost, each beside a yardstick from the same run."""

from __future__ import annotations

import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from statistics import median

from tools.common import TAPWALK, Targets, explore, recordings


def seconds(*command: str) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def seconds_of_steps(app: Path, guard: str) -> list[float]:
    with tempfile.TemporaryDirectory() as out:
        run = explore(app, Path(out), "--max-actions=150", f"--set=guard.enabled={guard}")
        return [b["t"] - a["t"] for a, b in pairwise(run.actions)]


def main() -> None:
    targets = Targets()
    bare = median(seconds(sys.executable, "-c", "") for _ in range(9))

    def check(name: str, took: float, most: float) -> None:
        figure = f"{took * 1000:.0f} ms, {took / bare:.1f} times Python's own start"
        targets.check(name, figure, f"{most * 1000:.0f} ms", took <= most)

    check("--help", median(seconds(*TAPWALK, "--help") for _ in range(9)), 0.3)
    with tempfile.TemporaryDirectory() as folder:
        check("demo", seconds(*TAPWALK, "demo", f"--out={folder}/demo"), 45)
    for guard in ("true", "false"):
        steps = {app.name: seconds_of_steps(app, guard) for app in recordings()}
        every = [step for each in steps.values() for step in each]
        check(f"guard.enabled={guard}, median step", median(every), 0.05)
        slowest = max(steps, key=lambda name: median(steps[name]))
        name = f"the same on the slowest app, {slowest}, of {len(steps[slowest])} steps"
        check(name, median(steps[slowest]), 0.05)
    targets.exit()


if __name__ == "__main__":
    main()
