"""How cost, memory, the folder and resuming grow with the size of an app."""

from __future__ import annotations

import json
import subprocess
import tempfile
import time
from pathlib import Path

from tools.common import NO_PROBES, TAPWALK, Finished, Targets, explore, town

ACTIONS = 50_000


def seconds_per_action(run: Finished) -> float:
    return (run.actions[-1]["t"] - run.actions[0]["t"]) / len(run.actions)


def megabytes_resident(process: subprocess.Popen) -> float:
    listing = subprocess.run(["ps", "-o", "rss=", "-p", str(process.pid)], capture_output=True)
    return int(listing.stdout or 0) / 1024


def long_run(app: Path, out: Path, targets: Targets) -> None:
    command = [*TAPWALK, "explore", f"--device=virtual:{app}", f"--out={out}", "--json", NO_PROBES]
    samples = []
    with subprocess.Popen(
        [*command, f"--max-actions={ACTIONS}"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as engine:
        while engine.poll() is None:
            samples.append(megabytes_resident(engine))
            time.sleep(0.5)
        summary = json.loads(engine.communicate()[0])
    quarters = ", ".join(f"{max(samples[: len(samples) * n // 4]):.0f}" for n in range(1, 5))
    figure = f"at most {quarters} MB by each quarter of {summary['actions']} actions"
    targets.check("memory", figure, "150 MB", max(samples) < 150 and summary["actions"] == ACTIONS)

    pictures = len(list((out / "screenshots").iterdir()))
    size = sum(path.stat().st_size for path in out.rglob("*") if path.is_file()) / 2**20
    figure = f"{size:.0f} MB, with {pictures} screenshots of {summary['screens']} screens"
    targets.check("the folder", figure, "one screenshot a screen", pictures == summary["screens"])


def seconds_to_first_input(out: Path, *command: str) -> float:
    journal = out / "phone.jsonl"
    size = journal.stat().st_size if journal.exists() else 0
    start = time.perf_counter()
    with subprocess.Popen(
        [*TAPWALK, *command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ):
        while not journal.exists() or journal.stat().st_size == size:
            time.sleep(0.005)
        return time.perf_counter() - start


def main() -> None:
    targets = Targets()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        small, large = (
            seconds_per_action(explore(town(folder, size), folder / str(size)))
            for size in (100, 1000)
        )
        figure = f"{large * 1000:.1f} against {small * 1000:.1f} ms, {large / small:.2f} times"
        targets.check("an action, 1,000 screens against 100", figure, "1.3", large <= 1.3 * small)

        app, out, new = town(folder, 1000, buttons=48), folder / "long", folder / "new"
        long_run(app, out, targets)
        resumed = seconds_to_first_input(out, "resume", str(out), f"--max-actions={ACTIONS + 1}")
        fresh = seconds_to_first_input(
            new, "explore", f"--device=virtual:{app}", f"--out={new}", "--max-actions=1"
        )
        figure = f"{resumed:.2f} s to the first input, {resumed / fresh:.2f} times a new run's"
        targets.check("resuming", figure, "2 s", resumed < 2)
    targets.exit()


if __name__ == "__main__":
    main()
