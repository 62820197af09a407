"""Kills and faults: whether every run still ends like an undisturbed one, by the journal.

Usage: python -m tools.soak [faults]. The tests run a small slice of it.
"""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from random import Random

from tapwalk_plugins.phone.launcher import start_phone
from tools.common import NO_PROBES, TAPWALK, Finished, Targets, explore, town

STRATEGIES = ("frontier", "dfs", "hybrid")
KILLS_PER_RUN = 10
# A phone at the instant pace needs no waiting, and a hung call need not be waited for long.
QUICK = [
    *(f"--set=settle.{name}_ms=0" for name in ("steady", "min_quiet", "max_quiet")),
    "--set=settle.deadline_ms=500",
    "--set=android.call_timeout_s=2",
    "--set=explore.screenshots=false",
]


@dataclass(frozen=True)
class Trial:
    run: Finished
    disturbances: int
    leftovers: list[str]

    def flaws(self, undisturbed: Finished) -> list[str]:
        checks = {
            "did not complete": self.run.summary["outcome"] == "complete",
            "has other screens": _screens(self.run) == _screens(undisturbed),
            "has another checklist": _checklist(self.run) == _checklist(undisturbed),
            "left controls untouched": _effects(self.run).keys() == _effects(undisturbed).keys(),
            "has false findings": not self.run.summary["findings"],
            "fails the integrity check": self.run.query("pragma integrity_check") == [("ok",)],
            "delivered a call twice": not self._repeats(),
            "left processes behind": not self.leftovers,
        }
        return [
            f"{self.run.folder.name} {flaw}" for flaw, is_sound in checks.items() if not is_sound
        ]

    def _repeats(self) -> list[str]:
        """Idle buttons that the phone saw pressed more often than run.db has on record."""
        sent = self.run.query(
            "select count(*) from actions where verb = 'tap' and result != 'not delivered'"
        )[0][0]
        landed = sum(line["event"] == "tap" for line in self.run.journal)
        marked = self.run.query("select count(*) from items where reason like 'tried again%'")[0][0]
        twice = [effect for effect, count in _effects(self.run).items() if count > 1]
        return twice if len(twice) > marked or landed > sent else []


def _screens(run: Finished) -> set[str]:
    return {line["to"] for line in run.journal if "to" in line} - {"home"} | set(
        run.query("select id from screens")
    )


def _checklist(run: Finished) -> set[tuple[str, str]]:
    return set(run.query("select id, status from items where state = ''"))


def _effects(run: Finished) -> Counter[str]:
    return Counter(line["effect"] for line in run.journal if "effect" in line)


def leftovers(mark: str) -> list[str]:
    """Processes whose environment has this mark, once they have had a moment to end."""
    for _ in range(50):
        listing = subprocess.run(["ps", "axeww"], capture_output=True, text=True, errors="replace")
        if not (found := [line[:120] for line in listing.stdout.splitlines() if mark in line]):
            break
        time.sleep(0.1)
    return found


def with_kills(app: Path, out: Path, strategy: str, kills: int, *, outliving: bool) -> Trial:
    """Kill the engine at random instants, and hang up on it at last. Nobody reads its stderr."""
    luck = Random(out.name)
    mark = f"{out.name}-{os.getpid()}"
    environment = os.environ | {"TAPWALK_SOAK": mark}
    with ExitStack() as stack:
        target = [f"--device=virtual:{app}"]
        if outliving:
            phone = stack.enter_context(start_phone(str(app), journal=out / "phone.jsonl"))
            target = [phone.package, f"--set=android.adb_port={phone.adb_port}"]
        start = [*TAPWALK, "explore", *target, f"--out={out}", f"--strategy={strategy}", *QUICK]
        start.append(NO_PROBES)
        killed = 0
        while True:
            command = [*TAPWALK, "resume", str(out)] if (out / "run.db").exists() else start
            with subprocess.Popen(
                [*command, "--json"],
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=environment,
            ) as engine:
                engine.stderr.close()  # as `2>&1 | head` does
                _wait_for_an_instant(out / "phone.jsonl", engine, luck)
                engine.send_signal(signal.SIGKILL if killed < kills else signal.SIGHUP)
                printed = engine.stdout.read()
            if engine.returncode >= 0:
                break
            killed += 1
    return Trial(Finished(out, json.loads(printed)), killed, leftovers(f"TAPWALK_SOAK={mark}"))


def _wait_for_an_instant(journal: Path, engine: subprocess.Popen, luck: Random) -> None:
    def size() -> int:
        return journal.stat().st_size if journal.exists() else 0

    if luck.random() < 0.2:
        time.sleep(luck.uniform(0.3, 2))
        return
    wanted = size() + luck.randrange(5000)
    while size() <= wanted and engine.poll() is None:
        time.sleep(0.002)
    time.sleep(luck.uniform(0, 0.03))


def with_faults(app: Path, out: Path, strategy: str, seed: int, faults: str = "all") -> Trial:
    options = [f'--set=phone.faults=["{faults}"]', "--set=phone.fault_every=10", *QUICK]
    run = explore(app, out, f"--strategy={strategy}", f"--seed={seed}", *options)
    struck = sum(line["event"] == "fault" for line in run.journal)
    return Trial(run, struck, leftovers(str(out / "phone.jsonl")))


def main() -> None:
    targets = Targets()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(3) as pool:
        folder = Path(scratch)
        app = town(folder, 80)
        calm = {s: explore(app, folder / s, f"--strategy={s}", *QUICK) for s in STRATEGIES}

        def judge(name: str, trials: list[tuple[str, Trial]], least: int) -> None:
            count = sum(trial.disturbances for _, trial in trials)
            flaws = [flaw for strategy, trial in trials for flaw in trial.flaws(calm[strategy])]
            figure = f"{count} over {len(trials)} runs; {'; '.join(flaws) or 'no run differs'}"
            targets.check(name, figure, f"{least}, no run differs", count >= least and not flaws)

        def kill_trial(number: int) -> tuple[str, Trial]:
            strategy, out = STRATEGIES[number // 2 % 3], folder / f"kills{number}"
            return strategy, with_kills(
                app, out, strategy, KILLS_PER_RUN, outliving=number % 2 == 1
            )

        def fault_trial(number: int) -> tuple[str, Trial]:
            strategy = STRATEGIES[number % 3]
            return strategy, with_faults(app, folder / f"faults{number}", strategy, number)

        if sys.argv[1:] != ["faults"]:
            killed = list(pool.map(kill_trial, range(24)))
            judge("kills", killed, 240)
            extra = max(len(t.run.actions) / len(calm[name].actions) - 1 for name, t in killed)
            targets.check(
                "the most that ten kills cost", f"{extra:+.1%} actions", "30%", extra <= 0.3
            )
        judge("faults", list(pool.map(fault_trial, range(18))), 760)
    targets.exit()


if __name__ == "__main__":
    main()
