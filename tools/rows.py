"""A flow over many rows: kills, the engine's own time for a step, and its memory."""

from __future__ import annotations

import json
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tapwalk_plugins.phone.scoring import read_journal
from tools.common import APPS, TAPWALK, Targets

DEVICE = f"virtual:{APPS / 'guestbook.py'}"
KILLS = 10
FLOW = """
loop_start = 1
[[step]]
do = "tap"
on = { text = "Write" }
[[step]]
do = "type"
on = { id = "name" }
label = "Name"
[[step]]
do = "type"
on = { id = "number" }
label = "Number"
[[step]]
do = "tap"
on = { text = "Sign" }
[[step]]
do = "expect"
on = { text = "Guests" }
"""


def files(folder: Path, rows: int) -> tuple[Path, Path]:
    flow, csv = folder / "flow.toml", folder / f"{rows}.csv"
    flow.write_text(FLOW)
    csv.write_text("Name,Number\n" + "".join(f"Guest {n},{n:05}\n" for n in range(1, rows + 1)))
    return flow, csv


def kills(folder: Path, targets: Targets) -> None:
    flow, csv = files(folder, 1000)
    out, chance = folder / "killed", random.Random(0)
    journal = out / "phone.jsonl"
    command = ["play", flow, f"--csv={csv}", f"--device={DEVICE}", f"--out={out}"]
    for signed in sorted(chance.sample(range(1, 980, 10), KILLS)):
        with subprocess.Popen([*TAPWALK, *command], stderr=subprocess.DEVNULL) as engine:
            while not journal.exists() or journal.read_bytes().count(b'"effect"') < signed:
                time.sleep(0.05)
            time.sleep(chance.uniform(0, 0.1))
            engine.kill()
        command = ["resume", out]
    last = subprocess.run([*TAPWALK, *command, "--json"], capture_output=True)
    verdicts = {each["row"]: each["result"] for each in json.loads(last.stdout)["results"]}
    sent = Counter(int(line["effect"]) for line in read_journal(journal) if "effect" in line)
    twice = sum(count > 1 for count in sent.values())
    unsent = sum(verdict == "passed" and row not in sent for row, verdict in verdicts.items())
    counts = dict(Counter(verdicts.values()))
    figure = f"{twice} rows sent twice, {unsent} passed but unsent; {counts}"
    is_met = not (twice or unsent) and len(verdicts) == 1000 and counts.get("uncertain", 0) <= KILLS
    targets.check(f"1,000 rows, killed {KILLS} times", figure, "none twice, all accounted", is_met)


def measure(folder: Path, rows: int) -> None:
    """In a process of its own. The phone is another, so its time is not counted."""
    from tapwalk import api

    flow, csv = files(folder, rows)
    start = time.process_time()
    report = api.play(flow, csv=csv, device=DEVICE, out=folder / str(rows))
    assert report.exit_status == 0
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps([(time.process_time() - start) / (rows * 5), megabytes]))


def main() -> None:
    targets = Targets()
    with tempfile.TemporaryDirectory() as scratch:
        kills(Path(scratch), targets)
        (_, few), (seconds, many) = (
            json.loads(subprocess.check_output([sys.executable, "-m", "tools.rows", scratch, rows]))
            for rows in ("1000", "10000")
        )
    targets.check("a step's CPU time", f"{seconds * 1000:.1f} ms", "20 ms", seconds < 0.02)
    figure = f"{many:.0f} against {few:.0f} MB, {many / few:.2f} times"
    targets.check("peak memory, 10,000 rows against 1,000", figure, "1.15", many < 1.15 * few)
    targets.exit()


if __name__ == "__main__":
    measure(Path(sys.argv[1]), int(sys.argv[2])) if sys.argv[1:] else main()
