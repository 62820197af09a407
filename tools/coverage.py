"""How many of the corpus's labelled screens each strategy finds, and how soon, by the journal."""

from __future__ import annotations

import json
import subprocess

from tools.common import TAPWALK, Targets, recordings

OTHERS = ("hybrid", "dfs", "random")
FRONTIER_TARGETS = {"after_50": 0.82, "after_100": 0.90, "area": 0.92, "at_end": 0.96}


def bench(*options: str) -> dict:
    command = [*TAPWALK, "bench", *map(str, recordings()), "--json", *options]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def main() -> None:
    result = bench("--seeds=3", "--strategy=frontier")
    result["strategies"] |= bench(*(f"--strategy={name}" for name in OTHERS))["strategies"]
    targets = Targets()
    for name, means in result["strategies"].items():
        shares = ", ".join(f"{key} {means[key]:.1%}" for key in FRONTIER_TARGETS)
        figure = f"{means['complete']:.0%} complete; {shares}; {means['actions']:.0f} actions"
        targets.check(name, figure, "all complete", means["complete"] == 1)
    for key, least in FRONTIER_TARGETS.items():
        share = result["strategies"]["frontier"][key]
        targets.check(f"frontier, {key}", f"{share:.1%}", f"{least:.0%}", share >= least)
    targets.check("identity", f"{result['identity']:.3f}", "0.97", result["identity"] >= 0.97)
    targets.exit()


if __name__ == "__main__":
    main()
