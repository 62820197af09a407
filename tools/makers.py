"""Makers' and toolkits' habits: whether the demo is explored as well under each, at the real pace.

Usage: python -m tools.makers. Each run is judged by its phone's journal, beside that of a stock
phone at the instant pace.
"""

from __future__ import annotations

import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.common import Finished, Targets, explore

_NOTIFICATIONS = ['faults=["heads-up", "shade"]', "fault_every=60", "fault_seconds=5"]
PHONES = {
    "Samsung, Android 14, with notifications": ["maker=samsung", "android=14", *_NOTIFICATIONS],
    "Xiaomi, Android 15": ["maker=xiaomi", "android=15"],
    "Compose, Android 16": ["toolkit=compose", "android=16"],
    "Flutter on a Xiaomi, Android 13": ["toolkit=flutter", "maker=xiaomi", "android=13"],
}
OPTIONS = ("--set=findings.replay=false", "--max-minutes=14")


def facts(run: Finished) -> dict[str, set[str]]:
    journal = run.journal
    return {
        "screens": {line["to"] for line in journal} - {"home", "crash"},
        "effects": {line["effect"] for line in journal if "effect" in line},
        "filled fields": {line["label"] for line in journal if line["event"] == "type"},
        "crashes": {line["error"] for line in journal if "error" in line},
        "findings": {finding["fingerprint"] for finding in run.summary["findings"]},
    }


def judge(targets: Targets, name: str, run: Finished, stock: Finished) -> None:
    outcome, minutes = run.summary["outcome"], run.journal[-1]["t"] / 60
    figure = f"{outcome} after {len(run.actions)} inputs and {minutes:.1f} minutes"
    targets.check(name, figure, "complete", outcome == "complete")
    for (kind, found), wanted in zip(facts(run).items(), facts(stock).values(), strict=True):
        figure = f"{len(found & wanted)} of {len(wanted)}"
        figure += "".join(f", lacks {each}" for each in sorted(wanted - found))
        figure += "".join(f", also has {each}" for each in sorted(found - wanted))
        targets.check(f"  {kind}", figure, "those of a stock phone", found == wanted != set())
    strays = sum(line.get("window") == "keyboard" and "x" in line for line in run.journal)
    targets.check("  touches on the keyboard", str(strays), "0", strays == 0)


def main() -> None:
    targets = Targets()
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(len(PHONES)) as pool:
        stock = explore("demo", Path(folder, "stock"), *OPTIONS)

        def run(number: int, settings: list[str]) -> Finished:
            options = [f"--set=phone.{setting}" for setting in ("pace=real", *settings)]
            return explore("demo", Path(folder, str(number)), *OPTIONS, *options)

        runs = pool.map(run, range(len(PHONES)), PHONES.values())
        for name, finished in zip(PHONES, runs, strict=True):
            judge(targets, name, finished, stock)
    targets.exit()


if __name__ == "__main__":
    main()
