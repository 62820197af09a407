"""Whether clicks land on the node that was meant, at the real pace, while the layout shifts.

Each click in run.db is joined to the tap in the phone's journal. A click that was held back or
refused counts as a miss.
"""

from __future__ import annotations

import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools.common import APPS, Finished, Targets, explore

CLICKS = 1000
RUNS = 10


def hits_and_attempts(run: Finished) -> tuple[int, int]:
    meant = run.query("select node from actions where verb = 'tap' and result != 'not delivered'")
    landed = [line.get("node") for line in run.journal if line["event"] == "tap"]
    hits = sum(node == took for (node,), took in zip(meant, landed, strict=True))
    return hits, sum(run.summary["clicks"].values())


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(RUNS) as pool:

        def run(seed: int) -> tuple[int, int]:
            options = (
                f"--seed={seed}",
                "--set=phone.pace=real",
                f"--max-actions={CLICKS // RUNS + 20}",
            )
            return hits_and_attempts(
                explore(APPS / "shifting.py", Path(folder, str(seed)), *options)
            )

        hits, attempts = map(sum, zip(*pool.map(run, range(RUNS)), strict=True))
    targets = Targets()
    figure = f"{hits} of {attempts}, {hits / attempts:.1%}"
    is_met = attempts >= CLICKS and hits >= 0.99 * attempts
    targets.check("clicks on the node that was meant", figure, f"99% of {CLICKS}", is_met)
    targets.exit()


if __name__ == "__main__":
    main()
