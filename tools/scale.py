"""How cost, memory, the folder and resuming grow with the size of an app. It needs Linux.

A real run of ten times the length takes hours, so a stored run is enlarged with copies of itself
and then resumed. `--actions 500000` makes the real one.
"""

from __future__ import annotations

import argparse
import os
import shutil
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from tools.common import NO_PROBES, TAPWALK, Finished, Targets, explore, town
from tools.enlarging import enlarge

ACTIONS = 50_000
ACTIONS_A_SCREEN = 50
RESUMED_ACTIONS = 1000
WARM_UP = 100  # actions, during which the engine's caches fill


@dataclass
class Measured:
    """One command. Its CPU time is the engine's own, without the phone's."""

    peak_megabytes: float = 0  # as the kernel counts it, so that no spike is missed
    seconds_to_first_input: float = 0
    cpu_at_inputs: list[float] = field(default_factory=list)
    megabytes_at_inputs: list[float] = field(default_factory=list)

    @property
    def cpu_per_action(self) -> float:
        warm = self.cpu_at_inputs[WARM_UP:]
        return (warm[-1] - warm[0]) / (len(warm) - 1)


def measure(out: Path, *command: str) -> Measured:
    """Run a command to its end, and sample its process whenever the journal gains a line."""
    out.mkdir(exist_ok=True)
    (out / "phone.jsonl").touch()
    measured, start = Measured(), time.perf_counter()
    with (out / "phone.jsonl").open("rb") as journal:
        journal.seek(0, os.SEEK_END)
        engine = subprocess.Popen(
            [*TAPWALK, *command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        while not (ended := os.wait4(engine.pid, os.WNOHANG))[0]:
            if lines := journal.read().count(b"\n"):
                if not measured.cpu_at_inputs:
                    measured.seconds_to_first_input = time.perf_counter() - start
                cpu, megabytes = _usage(engine.pid)
                measured.cpu_at_inputs += [cpu] * lines
                measured.megabytes_at_inputs += [megabytes] * lines
            time.sleep(0.05 if measured.cpu_at_inputs else 0.005)
    engine.returncode = os.waitstatus_to_exitcode(ended[1])
    if engine.returncode:
        raise SystemExit(f"tapwalk {' '.join(command)} exited with {engine.returncode}.")
    measured.peak_megabytes = ended[2].ru_maxrss / 1024
    return measured


def _usage(process: int) -> tuple[float, float]:
    """Return the CPU seconds that a process has used, and the megabytes that it has resident."""
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    ticks, pages = int(fields[11]) + int(fields[12]), int(fields[21])
    return ticks / os.sysconf("SC_CLK_TCK"), pages * os.sysconf("SC_PAGE_SIZE") / 2**20


def count(run: Path, table: str) -> int:
    with closing(sqlite3.connect(run / "run.db")) as db:
        return int(db.execute(f"select count(*) from {table}").fetchone()[0])


def start(app: Path, out: Path, actions: int) -> Measured:
    target = [f"--device=virtual:{app}", f"--out={out}"]
    budget = [f"--max-actions={actions}", "--set=findings.replay=false"]  # keep none for replays
    return measure(out, "explore", *target, NO_PROBES, *budget)


def resume(run: Path, actions: int) -> Measured:
    budget = f"--max-actions={count(run, 'actions') + actions}"
    # A second pass would set out for the screens of the copies, which the app does not have.
    return measure(run, "resume", str(run), budget, "--set=explore.second_pass=false")


def check_steps(folder: Path, targets: Targets) -> None:
    def seconds_per_action(run: Finished) -> float:
        return (run.actions[-1]["t"] - run.actions[0]["t"]) / len(run.actions)

    small, large = (
        seconds_per_action(explore(town(folder, size), folder / str(size))) for size in (100, 1000)
    )
    figure = f"{large * 1000:.1f} against {small * 1000:.1f} ms, {large / small:.2f} times"
    targets.check("an action, 1,000 screens against 100", figure, "1.3", large <= 1.3 * small)


def check_long_run(app: Path, out: Path, actions: int, targets: Targets) -> None:
    run = start(app, out, actions)
    samples, sent = run.megabytes_at_inputs, count(out, "actions")
    quarters = ", ".join(f"{max(samples[: len(samples) * n // 4]):.0f}" for n in range(1, 5))
    figure = (
        f"{run.peak_megabytes:.0f} MB with the report, and at most {quarters} MB by each quarter "
        f"of {sent} actions"
    )
    targets.check("memory", figure, "150 MB", run.peak_megabytes < 150 and sent == actions)

    pictures, screens = len(list((out / "screenshots").iterdir())), count(out, "screens")
    size = sum(path.stat().st_size for path in out.rglob("*") if path.is_file()) / 2**20
    figure = f"{size:.0f} MB, with {pictures} screenshots of {screens} screens"
    targets.check("the folder", figure, "one screenshot a screen", pictures == screens)


def check_resuming(app: Path, out: Path, targets: Targets) -> None:
    """Resume the run, and a copy that has been enlarged to ten times its size."""
    larger = shutil.copytree(out, out.with_name("tenfold"))
    enlarge(larger, 10)
    new = start(app, out.with_name("new"), 1)
    once, tenfold = resume(out, RESUMED_ACTIONS), resume(larger, RESUMED_ACTIONS)

    def beginning(run: Measured) -> str:
        return f"{run.seconds_to_first_input:.2f} s ({run.cpu_at_inputs[0]:.2f} s of CPU)"

    figure = f"{beginning(once)}; a new run {beginning(new)}; ten times {beginning(tenfold)}"
    targets.check("resuming, to the first input", figure, "2 s", once.seconds_to_first_input < 2)
    small, large = once.peak_megabytes, tenfold.peak_megabytes
    figure = f"{large:.0f} against {small:.0f} MB with the report, {large / small:.2f} times"
    targets.check("memory, enlarged ten times", figure, "1.3", large <= 1.3 * small)
    small, large = once.cpu_per_action, tenfold.cpu_per_action
    figure = f"{large * 1000:.1f} against {small * 1000:.1f} ms of CPU, {large / small:.2f} times"
    targets.check("an action, enlarged ten times", figure, "no slower", large <= small)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=ACTIONS, help="of the long run")
    actions, targets = parser.parse_args().actions, Targets()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        check_steps(folder, targets)
        app = town(folder, actions // ACTIONS_A_SCREEN, buttons=48)
        check_long_run(app, folder / "long", actions, targets)
        check_resuming(app, folder / "long", targets)
    targets.exit()


if __name__ == "__main__":
    main()
