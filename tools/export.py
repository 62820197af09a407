"""Whether a run that is exported as a recording, and explored again, gives the same screens."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from pathlib import Path

from tools.common import TAPWALK, Finished, Targets, explore, recordings

UNGUARDED = "--set=guard.enabled=false"


def screens_of(run: Finished) -> dict[str, str]:
    return dict(run.query("select id, name from screens"))


def main() -> None:
    """`python -m tools.export [FOLDER]` keeps the first runs in FOLDER, and uses them again."""
    targets = Targets()
    with tempfile.TemporaryDirectory() as scratch:
        for app in [Path("demo"), *recordings()]:
            first = Finished(Path(sys.argv[1] if sys.argv[1:] else scratch, app.name), {})
            if not first.folder.exists():
                explore(app, first.folder, UNGUARDED)
            exported = Path(scratch, f"{app.name}-exported")
            command = ["report", first.folder, "--format=recording", "--out", exported]
            subprocess.run([*TAPWALK, *command], check=True)
            again = explore(exported, Path(scratch, f"{app.name}-again"), UNGUARDED)
            before, after = screens_of(first), screens_of(again)
            lost, extra = (
                [a[id] for id in a if id not in b] for a, b in [(before, after), (after, before)]
            )
            figure = f"{len(before)} screens, lost {lost}, gained {extra}"
            targets.check(app.name, figure, "the same", not (lost or extra))
    targets.exit()


if __name__ == "__main__":
    main()
