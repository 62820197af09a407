"""Starts a virtual phone behind a private adb server, and stops both afterwards."""

from __future__ import annotations

import json
import math
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Self

from tapwalk.api import InputError, TapwalkError, suggest
from tapwalk_plugins.phone.makers import MAKERS
from tapwalk_plugins.phone.options import (
    API_LEVELS,
    FAULTS,
    MAX_PHONES,
    PACE_NAMES,
    TOOLKITS,
    Options,
)

_STOP_SECONDS = 5


@dataclass
class RunningPhone:
    """A handle on the phones that `start_phone` started. Close it, or use it in a `with` block.

    - `adb_port` is the port of the private adb server, on 127.0.0.1.
    - `serials` holds the adb serial of each phone.
    - `package` is the package name of the hosted app.
    - `adb_path` is the adb program that runs the server.
    - `process` is the child process that runs the phones and owns the server.
    """

    adb_port: int
    serials: list[str]
    package: str
    adb_path: Path
    process: subprocess.Popen[bytes] = field(repr=False)
    home: Path = field(repr=False)
    """The adb server's temporary folder."""

    @property
    def serial(self) -> str:
        """The serial of the first phone."""
        return self.serials[0]

    def close(self) -> None:
        """Stop the phones and their adb server, and remove the temporary folder."""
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
    maker: str = "stock",
    toolkit: str = "views",
    installed: bool = True,
    asleep: bool = False,
    pin: str | None = None,
    faults: Sequence[str] = (),
    fault_every: int = 20,
    fault_seconds: float = 0.3,
    count: int = 1,
    name: str | None = None,
    port: int = 0,
    adb_port: int = 0,
) -> RunningPhone:
    """Start a phone that hosts `app`: a shipped app's name, a recording or a `.py` file.

    `count` phones share one adb server, with seeds and ports that count up from those given. `name`
    labels a single phone's lines in a journal that other phones also write to.

    The phones and the server stop when the result is closed, or when this process ends for any
    reason.
    """
    given = dict(locals())  # every argument is a field of `Options`
    adb = find_adb()
    given |= {"journal": journal and str(journal), "faults": _fault_kinds(faults)}
    options = Options(**given, adb_path=str(adb))
    _check(options)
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
        report["adb_port"], report["serials"], report["package"], adb, process, Path(report["home"])
    )


def find_adb() -> Path:
    """Return the adb that comes with adbutils, which is known to work, or else the one on PATH."""
    spec = find_spec("adbutils")
    bundled = str(Path(spec.origin).with_name("binaries")) if spec and spec.origin else ""
    if found := shutil.which("adb", path=bundled) or shutil.which("adb"):
        return Path(found)
    raise TapwalkError(
        "The virtual phone needs the adb program, and adbutils has none for this platform."
        " Install it (apt install adb, or brew install android-platform-tools) and try again."
    )


def _fault_kinds(names: Sequence[str]) -> list[str]:
    known = (*FAULTS, "all")
    for name in names:
        if name not in known:
            raise InputError(f"There is no fault {name!r}. {suggest(name, known)}")
    return [kind for kind in FAULTS if kind in names or "all" in names]


def _check(options: Options) -> None:
    for option, known in (("pace", PACE_NAMES), ("maker", list(MAKERS)), ("toolkit", TOOLKITS)):
        if (name := getattr(options, option)) not in known:
            raise InputError(f"There is no {option} {name!r}. {suggest(name, known)}")
    if options.android not in API_LEVELS:
        span = f"{min(API_LEVELS)} to {max(API_LEVELS)}"
        raise InputError(f"The virtual phone runs Android {span}, not {options.android}.")
    if options.journal and Path(options.journal).is_dir():
        raise InputError(f"{options.journal}: the journal must be a file, and this is a folder")
    if options.fault_every < 1:
        raise InputError(f"Faults must be at least 1 input apart, not {options.fault_every}.")
    if not 0 < options.fault_seconds < math.inf:
        raise InputError(f"A fault must last more than 0 seconds, not {options.fault_seconds}.")
    if not 1 <= options.count <= MAX_PHONES:
        raise InputError(f"There can be 1 to {MAX_PHONES} phones, not {options.count}.")
    if options.port + options.count > 2**16:
        raise InputError(f"{options.count} ports from {options.port} up would go past 65535.")
    if options.name is not None and options.count > 1:
        raise InputError("Only a single phone can have a name. Several go by their serials.")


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
