"""Installs and serves the four real web apps, and explores them."""

from __future__ import annotations

import os
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from unittest.mock import patch

from tapwalk import api
from tools.common import sites

SITES = {
    "tiddlywiki": (8104, "/"),
    "wagtail": (8102, "/admin/"),
    "fava": (8103, "/"),
    "roundup": (8101, "/t/"),
}
PASSWORD = "qa-pass-123"
_INSTALL_SECONDS = 600
_STOP_SECONDS = 10


@dataclass(frozen=True)
class Served:
    """A site with fresh data at `url`. Its files and its server's log are in `folder`."""

    url: str
    folder: Path

    @property
    def log(self) -> str:
        return (self.folder / "server.log").read_text(errors="replace")

    def explore(self, out: Path, **tables: dict[str, Any]) -> api.Report:
        logins = [str(each) for each in self.folder.glob("login.toml")]
        settings = api.default_settings().updated({"explore": {"before": logins}}).updated(tables)
        with patch.dict(os.environ, APP_PASSWORD=PASSWORD):
            return api.explore(self.url, out=out, settings=settings)


@contextmanager
def served(name: str, scratch: Path, **variables: str) -> Iterator[Served]:
    """Serve a site from a folder in `scratch`, where it is installed at its first use."""
    (port, path), work = SITES[name], scratch / name
    socket.create_server(("127.0.0.1", port)).close()  # it fails if another program has the port
    shutil.copytree(sites() / name, work, copy_function=shutil.copyfile, dirs_exist_ok=True)
    work.chmod(0o755)
    with (work / "server.log").open("wb") as log:
        server = subprocess.Popen(
            ["bash", work / "start.sh"],
            stdout=log,
            stderr=log,
            env=os.environ | variables,
            start_new_session=True,
        )
    try:
        deadline = time.monotonic() + _INSTALL_SECONDS
        while not _listens(port):
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{name} did not start. See {work / 'server.log'}.")
            time.sleep(0.2)
        yield Served(f"http://127.0.0.1:{port}{path}", work)
    finally:
        for ending in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(server.pid, ending)
                server.wait(_STOP_SECONDS)


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
