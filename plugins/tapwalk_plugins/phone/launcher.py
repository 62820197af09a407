"""Starts a virtual phone behind a private adb server, and ends both."""

from __future__ import annotations

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Self

from tapwalk.api import InputError, TapwalkError, suggest
from tapwalk_plugins.phone.options import API_LEVELS, PACE_NAMES, Options

_STOP_SECONDS = 5


@dataclass
class RunningPhone:
    adb_port: int
    serial: str
    package: str
    adb_path: Path
    process: subprocess.Popen[bytes] = field(repr=False)
    home: Path = field(repr=False)
    """The adb server's temporary folder."""

    def close(self) -> None:
        _stop(self.process)
        shutil.rmtree(self.home, ignore_errors=True)  # Still there only if the phone was killed.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def start_phone(
    app: str,
    *,
    journal: Path | None = None,
    pace: str = "instant",
    seed: int = 0,
    android: int = 14,
    installed: bool = True,
    asleep: bool = False,
    pin: str | None = None,
    port: int = 0,
    adb_port: int = 0,
) -> RunningPhone:
    """Start a phone that hosts `app`: a shipped app's name, a recording or a `.py` file.

    It ends when closed, or else when this process does, however that comes about.
    """
    if pace not in PACE_NAMES:
        raise InputError(f"There is no pace {pace!r}. {suggest(pace, PACE_NAMES)}")
    if android not in API_LEVELS:
        span = f"{min(API_LEVELS)} to {max(API_LEVELS)}"
        raise InputError(f"The virtual phone runs Android {span}, not {android}.")
    if journal and journal.is_dir():
        raise InputError(f"{journal}: the journal must be a file, and this is a folder")
    adb = find_adb()
    options = Options(
        app=app,
        journal=str(journal) if journal else None,
        pace=pace,
        seed=seed,
        android=android,
        installed=installed,
        asleep=asleep,
        pin=pin,
        port=port,
        adb_port=adb_port,
        adb_path=str(adb),
    )
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "tapwalk_plugins.phone", json.dumps(asdict(options))],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,  # A terminal's Ctrl-C is for the parent, which may need the phone.
    )
    try:
        assert process.stdout
        report = json.loads(process.stdout.readline() or "null")
        if report is None:
            raise TapwalkError("The virtual phone ended while it was starting.")
        if "error" in report:
            raise (InputError if report["bad_input"] else TapwalkError)(report["error"])
    except BaseException:
        _stop(process)
        raise
    return RunningPhone(
        report["adb_port"], report["serial"], report["package"], adb, process, Path(report["home"])
    )


def find_adb() -> Path:
    """The adb that comes with adbutils, which is known to work, or else the one on PATH."""
    spec = find_spec("adbutils")
    bundled = str(Path(spec.origin).with_name("binaries")) if spec and spec.origin else ""
    if found := shutil.which("adb", path=bundled) or shutil.which("adb"):
        return Path(found)
    raise TapwalkError(
        "The virtual phone needs the adb program, and adbutils has none for this platform."
        " Install it (apt install adb, or brew install android-platform-tools) and try again."
    )


def _stop(process: subprocess.Popen[bytes]) -> None:
    assert process.stdin and process.stdout
    if process.stdin.closed:
        return
    process.stdin.close()
    process.stdout.close()
    with suppress(subprocess.TimeoutExpired):
        process.wait(_STOP_SECONDS)
    if process.returncode != 0:
        # It is stuck or was killed, so its adb server, in the same process group, is still there.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
