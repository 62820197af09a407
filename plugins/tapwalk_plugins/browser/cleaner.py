"""A small process that ends Chromium and removes its temporary folders, even if tapwalk is killed.

It reads what to remove from a pipe, and acts when the pipe closes. This file is its program, so it
imports only the standard library.
"""

from __future__ import annotations

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_GRACE_SECONDS = 2  # for a browser that is closing by itself, and still saving a kept profile
_POLL_SECONDS = 0.01


class Cleaner:
    """Starts the cleaning process, and tells it what to remove."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-I", "-S", __file__],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,  # so that a signal to tapwalk's process group spares it
        )

    def add_folder(self, folder: Path) -> None:
        self._tell({"folder": str(folder)})

    def add_descendant(self, pid: int) -> None:
        """Add a process, and those between it and this one. Any other process is left alone."""
        lineage = []
        while pid != os.getpid():
            if (process := _find(pid)) is None:
                return
            lineage.append(process)
            pid = process.parent
        for process in lineage:
            self._tell({"process": process})

    def clean(self) -> None:
        """Have everything removed now, and wait until it is."""
        self._process.communicate()

    def _tell(self, entry: dict[str, object]) -> None:
        assert self._process.stdin is not None
        with suppress(BrokenPipeError):
            self._process.stdin.write(f"{json.dumps(entry)}\n".encode())


class _Process(NamedTuple):
    pid: int
    parent: int
    started: str  # tells it from a later process with the same id

    @property
    def is_alive(self) -> bool:
        now = _find(self.pid)
        return now is not None and now.started == self.started


def _find(pid: int) -> _Process | None:
    try:
        if sys.platform == "linux":  # where a container may have no `ps`
            fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].decode().split()
            state, parent, started = fields[0], fields[1], fields[19]
        else:
            listed = subprocess.check_output(["ps", "-o", "stat=,ppid=,lstart=", "-p", str(pid)])
            state, parent, started = listed.decode().split(maxsplit=2)
    except (OSError, ValueError, subprocess.CalledProcessError):
        return None
    return None if state.startswith("Z") else _Process(pid, int(parent), started)


def _wait_for(processes: list[_Process]) -> list[_Process]:
    """Give processes a moment to end, and return those that have not."""
    deadline = time.monotonic() + _GRACE_SECONDS
    while (alive := [each for each in processes if each.is_alive]) and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    return alive


def _main() -> None:
    entries = [json.loads(line) for line in sys.stdin]
    stuck = _wait_for([_Process(*entry["process"]) for entry in entries if "process" in entry])
    for process in stuck:
        with suppress(OSError):
            leads_group = os.getpgid(process.pid) == process.pid
            (os.killpg if leads_group else os.kill)(process.pid, signal.SIGKILL)
    _wait_for(stuck)
    for entry in entries:
        if "folder" in entry:
            shutil.rmtree(entry["folder"], ignore_errors=True)


if __name__ == "__main__":
    _main()
