"""What the benchmarks share: the corpus, running the command, and reporting against targets."""

from __future__ import annotations

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tapwalk_plugins.phone.scoring import is_action, read_journal

ROOT = Path(__file__).parents[1]
APPS = ROOT / "tools" / "apps"
TAPWALK = [sys.executable, "-m", "tapwalk"]
NO_PROBES = "--set=probes.enabled=false"


def corpus() -> Path:
    folder = Path(os.environ.get("TAPWALK_CORPUS", ROOT.parent / "shared" / "corpus"))
    if not folder.is_dir():
        sys.exit(f"No corpus at {folder}: set TAPWALK_CORPUS.")
    return folder


def sites() -> Path:
    folder = Path(os.environ.get("TAPWALK_SITES", ROOT.parent / "shared" / "cases" / "sites"))
    if not folder.is_dir():
        sys.exit(f"No sites at {folder}: set TAPWALK_SITES.")
    return folder


def recordings() -> list[Path]:
    return sorted((corpus() / "apps").iterdir())


@dataclass(frozen=True)
class Finished:
    folder: Path
    summary: dict[str, Any]

    @property
    def journal(self) -> list[dict[str, Any]]:
        return read_journal(self.folder / "phone.jsonl")

    @property
    def actions(self) -> list[dict[str, Any]]:
        return list(filter(is_action, self.journal))

    def query(self, sql: str) -> list[Any]:
        with closing(sqlite3.connect(self.folder / "run.db")) as db:
            return db.execute(sql).fetchall()


def explore(app: Path | str, out: Path, *options: str) -> Finished:
    """Map an app. Only `tools.bugs` measures probes."""
    target = [f"--device=virtual:{app}", f"--out={out}"]
    command = [*TAPWALK, "explore", *target, "--json", NO_PROBES, *options]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode > 1:
        sys.exit(f"{' '.join(command)} failed:\n{result.stderr[-2000:]}")
    return Finished(out, json.loads(result.stdout))


class Targets:
    """Prints each figure beside its target, and exits with 1 if any was missed."""

    def __init__(self) -> None:
        self._all_met = True

    def check(self, name: str, figure: str, target: str, is_met: bool) -> None:
        self._all_met &= is_met
        print(f"{'ok  ' if is_met else 'MISS'} {name}: {figure} (target: {target})", flush=True)

    def exit(self) -> None:
        sys.exit(0 if self._all_met else 1)


def town(folder: Path, screens: int, buttons: int = 3) -> Path:
    """Write an app with this many screens, and this many idle buttons on each."""
    source = (APPS / "town.py").read_text()
    source = source.replace("SCREENS = 80", f"SCREENS = {screens}")
    path = folder / f"town_{screens}_{buttons}.py"
    path.write_text(source.replace("BUTTONS = 3", f"BUTTONS = {buttons}"))
    return path
