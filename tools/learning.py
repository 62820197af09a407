"""How much sooner a run with --from reaches the screens of the run before, by the journal."""

from __future__ import annotations

import math
import sys
import tempfile
from pathlib import Path
from statistics import fmean

from tapwalk_plugins.phone.recording import load_recording
from tapwalk_plugins.phone.scoring import is_action
from tools.common import Finished, Targets, explore, recordings

QUICK = ("--set=guard.enabled=false", "--set=explore.screenshots=false")
SHARE = 0.95


def first_seen(run: Finished, app: Path) -> dict[str, int]:
    """For each labelled screen, the number of actions until it showed."""
    states, seen, actions = load_recording(app).states, {}, 0
    for line in run.journal:
        actions += is_action(line)
        if line.get("to") in states and (screen := states[line["to"]].screen):
            seen.setdefault(screen, actions)
    return seen


def actions_for_share(seen: dict[str, int], wanted: set[str]) -> float:
    times = sorted(seen.get(screen, math.inf) for screen in wanted)
    return times[math.ceil(SHARE * len(wanted)) - 1]


def main() -> None:
    """`python -m tools.learning [FOLDER]` keeps the first runs in FOLDER, and uses them again."""
    targets, pairs = Targets(), []
    with tempfile.TemporaryDirectory() as scratch:
        for app in recordings():
            first = Finished(Path(sys.argv[1] if sys.argv[1:] else scratch, app.name), {})
            if not first.folder.exists():
                explore(app, first.folder, *QUICK)
            seen = first_seen(first, app)
            before = actions_for_share(seen, set(seen))
            learning = (f"--from={first.folder}", f"--max-actions={2 * before}")
            second = explore(app, Path(scratch, f"{app.name}-again"), *learning, *QUICK)
            after = actions_for_share(first_seen(second, app), set(seen))
            print(f"{app.name:<14}{len(seen):3} screens {before:5} {after:5} {after / before:6.2f}")
            pairs.append((before, after))
    ratio = fmean(after / before for before, after in pairs)
    figure = f"{ratio:.2f}; in all, {sum(a for _, a in pairs)} against {sum(b for b, _ in pairs)}"
    targets.check("actions to 95% of the screens, as a mean of ratios", figure, "0.5", ratio <= 0.5)
    targets.exit()


if __name__ == "__main__":
    main()
