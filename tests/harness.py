"""Runs the product against the virtual phone, and reads back the journal and the run."""

import json
import os
import subprocess
import sys
import zlib
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tapwalk import api
from tapwalk.flows.file import step_text, toml_value
from tapwalk.store.folder import RunFolder
from tapwalk.store.records import ActionRecord, Dump
from tapwalk_plugins.phone.launcher import start_phone
from tapwalk_plugins.phone.scoring import is_action, read_journal

APPS = Path(__file__).parent / "apps"
TAPWALK = [sys.executable, "-m", "tapwalk"]


def app_path(app):
    return app if isinstance(app, Path) or app in ("demo", "course") else APPS / f"{app}.py"


def settings_with(*assignments):
    quick = ["explore.screenshots=false", "findings.replay=false", "probes.enabled=false"]
    return api.default_settings().with_assignments([*quick, *assignments])


@dataclass
class Explored:
    folder: Path

    @property
    def report(self):
        return api.read_report(self.folder)

    @property
    def journal(self):
        return read_journal(self.folder / "phone.jsonl")

    @property
    def inputs(self):
        return list(filter(is_action, self.journal))

    @property
    def visited(self):
        return {line["to"] for line in self.journal if "to" in line}

    @property
    def effects(self):
        return [line["effect"] for line in self.journal if "effect" in line]

    @property
    def actions(self):
        with RunFolder(self.folder).open() as store:
            return list(store.select(ActionRecord))

    def touched(self, event="tap"):
        """The labels that took a touch, by the journal."""
        return [line.get("label") for line in self.journal if line["event"] == event]

    def items(self, label, verb="tap"):
        return [i for i in self.report.items.values() if i.label == label and i.verb == verb]

    def item(self, label, verb="tap"):
        (item,) = self.items(label, verb)
        return item


def explore(folder, app, *assignments):
    api.explore(device=f"virtual:{app_path(app)}", out=folder, settings=settings_with(*assignments))
    return Explored(folder)


@contextmanager
def attached(folder, app, *assignments, **options):
    """A phone that outlives any one command, and the settings that reach it."""
    with start_phone(str(app_path(app)), journal=folder / "phone.jsonl", **options) as phone:
        quick = ["steady_ms=0", "min_quiet_ms=0", "max_quiet_ms=0", "deadline_ms=500"]
        phone.assignments = [
            f"android.adb_port={phone.adb_port}",
            "probes.enabled=false",
            *(f"settle.{setting}" for setting in quick),
            *assignments,
        ]
        phone.settings = settings_with(*phone.assignments)
        phone.options = [f"--set={assignment}" for assignment in phone.assignments]
        yield phone


def tapwalk(*arguments, cwd=None, env=None, timeout=170):
    """Run the command. Whatever happens, a user must never see a traceback."""
    command = [*TAPWALK, *map(str, arguments)]
    result = subprocess.run(
        command,
        capture_output=True,
        text=True,
        cwd=cwd,
        env=os.environ | (env or {}),
        timeout=timeout,
    )
    assert "Traceback" not in result.stderr
    result.json = json.loads(result.stdout) if "--json" in command and result.stdout else None
    return result


def flow_file(folder, *steps, name="flow.toml", **top):
    """Write a flow from steps that are dicts."""
    blocks = [f"{key} = {toml_value(value)}" for key, value in top.items()]
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / name
    path.write_text("\n".join([*blocks, *map(step_text, steps)]) + "\n", encoding="utf-8")
    return path


def files_holding(folder, *secrets):
    """Search every byte that a run wrote, and the dumps that are packed inside run.db."""
    contents = {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    contents.pop("phone.jsonl", None)  # the phone's own
    with RunFolder(folder).open() as store:
        contents |= {f"dump {dump.id}": zlib.decompress(dump.packed) for dump in store.select(Dump)}
    return [name for name, held in contents.items() if any(s.encode() in held for s in secrets)]
