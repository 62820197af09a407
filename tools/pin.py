"""Writes the fixtures of a release: one file of each stored format, and its public names.

Run it once, with the release's own code installed: `python -m tools.pin COMMIT`. The tests in
tests/released then open these files in every later release.
"""

from __future__ import annotations

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from subprocess import PIPE
from typing import Any

import tomlkit

from tapwalk import api
from tapwalk.hooks import specs
from tapwalk_plugins.phone.scoring import is_action, read_journal
from tests.browser.small_sites import serving
from tests.released import surface
from tests.released.inputs import desk
from tools.common import ROOT, TAPWALK

# Runs store absolute paths. They are all made in this folder, which the tests then replace.
WORK = Path("/tmp/tapwalk-fixtures")
DEVICE = "--device=virtual:club.py"
EXPLORE = [DEVICE, "--before=login.toml", "--set=explore.screenshots=false"]
PLAY = ["guests.toml", "--csv=guests.csv", DEVICE]
RUNS = ("finished", "interrupted", "play")


def tapwalk(*arguments: str) -> Any:
    return json.loads(subprocess.run([*TAPWALK, *arguments, "--json"], stdout=PIPE).stdout)


def kill_after(actions: int, out: str, *arguments: str) -> None:
    """Kill a command while an action is in flight, which the real pace leaves time for."""
    journal = Path(out, "phone.jsonl")
    with subprocess.Popen([*TAPWALK, *arguments, f"--out={out}", "--set=phone.pace=real"]) as run:
        while not journal.exists() or sum(map(is_action, read_journal(journal))) < actions:
            time.sleep(0.01)
        run.kill()


def write_queue() -> Any:
    """Leave a job that is done, one that was running, and one that has not started."""
    with subprocess.Popen(
        [*TAPWALK, "daemon", "--virtual-jobs=1", "--json"], stdout=PIPE
    ) as daemon:
        daemon.stdout.readline()
        tapwalk("submit", *EXPLORE, "--out=job-1", "--max-actions=5", "--wait")
        tapwalk("submit", *EXPLORE, "--out=job-2", "--max-actions=2", "--set=phone.pace=real")
        tapwalk("submit", *PLAY, "--out=job-3")
        # A bare `status` would look for phones on the default adb server.
        jobs = [tapwalk("status", number) for number in "123"]
        daemon.terminate()
    return jobs


def write_settings(report: api.Report) -> None:
    """Write every key that has a default, and rules that hold a screen id and a fingerprint."""
    defaults = api.default_settings()
    tables = {n: t.model_dump(mode="json", exclude_none=True) for n, t in defaults._tables.items()}
    ids = {screen.name: screen.id for screen in report.screens.values()}
    tables["findings"]["known"] = [finding.id for finding in report.findings]
    tables["require"]["screens"] = [ids["Court"], ids["Guest"]]
    tables["guard"]["deny"] = [{"screen": ids["Options"]}]
    tables["settle"] = {}  # naming these would slow the instant pace down
    Path("settings.toml").write_text(tomlkit.dumps(tables))


def main() -> None:
    target = ROOT / "tests" / "released" / sys.argv[1]
    target.mkdir()
    shutil.copytree(target.parent / "inputs", WORK)
    os.chdir(WORK)
    os.environ |= {"CLUB_PASSWORD": "open-sesame-7", "TAPWALK_HOME": str(WORK / "home")}

    tapwalk("explore", *EXPLORE, "--start=club://rules", "--out=finished")
    kill_after(12, "interrupted", "explore", *EXPLORE, "--strategy=hybrid")
    kill_after(9, "play", "play", *PLAY)
    with serving(desk.answer) as url:
        tapwalk("explore", url, "--out=web", "--set=explore.screenshots=false")
    tapwalk("report", "finished", "--format=recording", f"--out={target / 'recording'}")
    write_settings(api.read_report("finished"))
    tables = api.default_settings()._tables
    printed = {
        "folder": str(WORK),
        "reports": {run: tapwalk("report", run) for run in RUNS},
        "jobs": write_queue(),
        "flow": tapwalk("play", "every-key.toml", "--dry-run"),
        "inspect": tapwalk("inspect", str(target / "recording")),
    }
    names = {
        "python": surface.python_names(),
        "hooks": [name for name in vars(specs) if name.startswith("tapwalk_")],
        "plugins": surface.plugin_modules(),
        "commands": surface.command_options(),
        "settings": {name: list(type(table).model_fields) for name, table in tables.items()},
    }
    for name, document in (("printed", printed), ("names", names)):
        sections = (f"{json.dumps(key)}: {_by_line(value)}" for key, value in document.items())
        (target / f"{name}.json").write_text("{\n" + ",\n".join(sections) + "\n}\n")
    for database in (*(f"{run}/run.db" for run in RUNS), "web/run.db", "home/queue.db"):
        with closing(sqlite3.connect(database)) as db:
            db.execute("pragma wal_checkpoint(truncate)")
        (target / database).parent.mkdir()
        shutil.copy(database, target / database)
    shutil.copy("settings.toml", target)
    shutil.copy(next(Path("finished/findings").glob("*.toml")), target / "finding.toml")
    shutil.rmtree(WORK)


def _by_line(value: Any) -> str:
    if not isinstance(value, dict):
        return json.dumps(value)
    lines = (f" {json.dumps(key)}: {json.dumps(each)}" for key, each in value.items())
    return "{\n" + ",\n".join(lines) + "\n}"


if __name__ == "__main__":
    main()
