"""Many jobs on a real Temporal server and three workers: through kills, and against one worker.

Usage: python -m tools.hosts [STORE]. The store is a temporary folder unless a URL is given.
"""

from __future__ import annotations

import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tapwalk.hosts.client import connected
from tests.lab import TEMPORAL, Lab, until
from tools.common import NO_PROBES, TAPWALK, Finished, Targets, explore, town

WORKERS = ("ash", "birch", "cedar")
JOBS, APPS, KILLS = 60, 12, 10
TIMED_JOBS, TIMED_ACTIONS = 6, 50
OFFER = ("--browsers=1", "--copy-every=0.5")
# At the instant pace a job would be over before a kill could find it under way.
SLOWED = "--set=care.actions_per_minute=900"
CRASH = """
from tapwalk_plugins.phone.kit import crash
broken = Button("Broken", crash("java.lang.IllegalStateException: " + name(SCREENS)))
app.screens[name(SCREENS - 1)] = lambda ui: Page("The end", broken)
"""


def apps_in(folder: Path) -> list[Path]:
    """Towns of different sizes. Every other one has a crash on its last screen."""
    apps = [town(folder, screens) for screens in range(6, 6 + APPS)]
    for app in apps[::2]:
        app.write_text(app.read_text() + CRASH)
    return apps


def result_of(run: Finished) -> tuple[set[str], ...]:
    """The screens and findings that the run reports, and the screens that its phone has shown."""
    return (
        {screen for (screen,) in run.query("select id from screens")},
        {f"{each['fingerprint']} {each['reproduced']}" for each in run.summary["findings"]},
        {line["to"] for line in run.journal if "to" in line} - {"home"},
    )


def disturbed(lab: Lab, targets: Targets) -> None:
    apps = apps_in(lab.folder)
    expected = [result_of(explore(app, lab.folder / "undisturbed" / app.stem)) for app in apps]
    for name in WORKERS:
        lab.start_worker(name, *OFFER)
    batch = [f"virtual:{apps[number % APPS]}" for number in range(JOBS)]
    options = [
        NO_PROBES,
        SLOWED,
        "--lost-after=10",
        "--wait",
        "--json",
        f"--out={lab.folder}/batch",
    ]
    with (lab.folder / "summary.json").open("w+") as printed, tempfile.TemporaryFile("w+") as said:
        submitter = subprocess.Popen(
            [*TAPWALK, "submit", *batch, *options],
            stdout=printed,
            stderr=said,
            env=os.environ | lab.env,
        )
        try:
            disturb(lab)
            submitter.wait(3600)
        finally:
            submitter.kill()
        if not printed.tell():
            said.seek(0)
            sys.exit(f"`submit` gave no summary:\n{said.read()[-2000:]}")
        printed.seek(0)
        jobs = json.load(printed)["jobs"]
    lab.end_workers()
    differing = [
        job["id"]
        for number, job in enumerate(jobs)
        if (job["state"], (job["result"] or {}).get("outcome")) != ("done", "complete")
        or result_of(Finished(Path(job["run"]), job["result"])) != expected[number % APPS]
    ]
    again = sum(job["starts"] > 1 for job in jobs)
    findings = sum(len(job["result"]["findings"]) for job in jobs if job["result"])
    targets.check(
        f"{len(jobs)} jobs, {KILLS} kills of a worker and one of the server",
        f"{len(differing)} differ {differing or ''}; {again} were handed on; {findings} findings",
        "none differs",
        len(jobs) == JOBS and not differing and again > 0 and findings == JOBS // 2,
    )


def disturb(lab: Lab) -> None:
    """Kill a worker only while it is well into a job, half of the time with all its processes."""
    chance = random.Random(0)
    with connected(lab.address) as server:
        until(lambda: len(server.recent()) >= JOBS)
        names, hit = [job["id"] for job in server.recent()], set()

        def victim() -> dict | None:
            least = chance.randint(5, 25)
            for job in server.jobs(names):
                is_well_in = job["state"] == "running" and job["progress"]
                is_new = (job["id"], job["starts"]) not in hit
                if is_well_in and is_new and job["progress"]["actions"] > least:
                    return job
            return None

        for kill in range(KILLS):
            job = until(victim, 600)
            hit.add((job["id"], job["starts"]))
            if kill % 2:
                (worker := lab.workers.pop(job["host"])).kill()
                worker.wait()
            else:
                lab.signal_host(job["host"], signal.SIGKILL)
            lab.start_worker(job["host"], *OFFER)
            if kill == KILLS // 2:
                until(victim, 600)
                lab.kill_server()
                time.sleep(15)  # longer than a host may be silent, so that running jobs time out
                lab.start_server()


def seconds_with(lab: Lab, workers: tuple[str, ...]) -> float:
    pool = f"--pool=timed-{len(workers)}"
    for name in workers:
        lab.start_worker(name, "--browsers=1", pool)
    batch = [f"virtual:{town(lab.folder, 80)}"] * TIMED_JOBS
    real = ["--set=phone.pace=real", f"--max-actions={TIMED_ACTIONS}", NO_PROBES]
    began = time.perf_counter()
    ended = lab.command("submit", *batch, *real, pool, "--wait", "--json", timeout=3600)
    seconds = time.perf_counter() - began
    lab.end_workers()
    if [job["result"]["actions"] for job in ended.json["jobs"]] != [TIMED_ACTIONS] * TIMED_JOBS:
        sys.exit(f"A timed job did not do its work:\n{ended.stdout}")
    return seconds


def main() -> None:
    if not TEMPORAL:
        sys.exit("Temporal is not installed: run `make temporal`.")
    targets, store = Targets(), next(iter(sys.argv[1:]), None)
    with tempfile.TemporaryDirectory() as scratch, closing(Lab(Path(scratch), store)) as lab:
        disturbed(lab, targets)
        one, three = seconds_with(lab, WORKERS[:1]), seconds_with(lab, WORKERS)
    figure = f"{three:.0f} s against {one:.0f} s, {one / three:.2f} times as fast"
    targets.check("three workers against one", figure, "2.5 times", one / three >= 2.5)
    targets.exit()


if __name__ == "__main__":
    main()
