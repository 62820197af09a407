"""Kills the engine during probes, and compares the findings and the phone's settings afterwards."""

from __future__ import annotations

import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from random import Random

from tapwalk import api
from tapwalk_plugins.phone.launcher import RunningPhone, start_phone
from tools.bugs.planted import sightings
from tools.bugs.subjects import Subject, subjects
from tools.common import TAPWALK, Targets
from tools.soak import QUICK

KILLS = 12
_SETTINGS = """
    settings get system font_scale; settings get system user_rotation
    settings get system accelerometer_rotation; cmd uimode night; settings get global wifi_on
    settings get global airplane_mode_on; ls /sdcard/Pictures /sdcard/Download
"""


@dataclass(frozen=True)
class Trial:
    report: api.Report
    kills: int
    disturbed_at_kills: int  # how many of them left the phone's settings changed
    is_phone_as_before: bool


def judge(apps: list[str], scratch: Path, targets: Targets) -> None:
    chosen = (each for each in subjects() if each.name in (apps or ["notes", "hikes"]))
    for subject in (each for each in chosen if not each.is_web):
        calm, killed = (_trial_of(subject, scratch, kills) for kills in (0, KILLS))
        found, wanted = (set(subject.match(sightings(each.report))) for each in (killed, calm))
        counts = (len(each.report.findings) for each in (killed, calm))
        figure = (
            "{} findings against {}; ".format(*counts) + f"differing: {found ^ wanted or 'none'}"
        )
        name = f"{subject.name}, killed {killed.kills} times"
        targets.check(name, figure, "the same bugs", found == wanted and killed.kills == KILLS)
        figure = f"changed at {killed.disturbed_at_kills} kills, and at the end "
        figure += "as before" if killed.is_phone_as_before else "changed"
        targets.check(
            f"{name}, the phone's settings", figure, "as before", killed.is_phone_as_before
        )


def _trial_of(subject: Subject, scratch: Path, kills: int) -> Trial:
    with subject.ready("all", scratch):
        return with_kills(subject.path, scratch / f"{subject.name}-kills-{kills}", kills)


def with_kills(app: Path, out: Path, kills: int, most_bytes: int = 30_000) -> Trial:
    """Explore on a phone that outlives the engine, with kills so many bytes of journal apart."""
    dice, journal = Random(out.name), out.with_suffix(".jsonl")
    journal.touch()
    with start_phone(str(app), journal=journal) as phone:
        before, killed, disturbed = _settings_of(phone), 0, 0
        port = f"--set=android.adb_port={phone.adb_port}"
        command = [*TAPWALK, "explore", phone.package, port, f"--out={out}", *QUICK]
        command.append("--set=findings.clear_data=true")
        while True:
            quiet = subprocess.DEVNULL
            with subprocess.Popen(command, stdout=quiet, stderr=quiet) as engine:
                if killed < kills:
                    _wait_for_probes(journal, engine, dice.randrange(most_bytes // 10, most_bytes))
                    engine.kill()
            if engine.returncode >= 0:
                return Trial(api.read_report(out), killed, disturbed, _settings_of(phone) == before)
            killed, disturbed = killed + 1, disturbed + (_settings_of(phone) != before)
            command = [*TAPWALK, "resume", str(out)]


def _wait_for_probes(journal: Path, engine: subprocess.Popen[bytes], more_bytes: int) -> None:
    while engine.poll() is None and b'"rotate"' not in journal.read_bytes():
        time.sleep(0.1)
    wanted = journal.stat().st_size + more_bytes
    while engine.poll() is None and journal.stat().st_size < wanted:
        time.sleep(0.002)


def _settings_of(phone: RunningPhone) -> str:
    command = [phone.adb_path, "-P", str(phone.adb_port), "shell", _SETTINGS]
    said = subprocess.run(command, capture_output=True, text=True, timeout=20).stdout
    font, rest = said.split("\n", 1)
    return f"{font.replace('null', '1.0')}\n{rest}"  # Android's default, which must be written back
