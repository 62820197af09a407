"""Explores apps with no planted bugs, and looks for false findings and for harm to their data."""

from __future__ import annotations

import os
import shutil
import signal
import socket
import subprocess
import time
import tomllib
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from itertools import repeat
from pathlib import Path
from unittest.mock import patch

from tapwalk import api
from tools.bugs.seeded import losses
from tools.common import Targets, recordings, sites

REAL = tomllib.loads(Path(__file__).with_name("real.toml").read_text(encoding="utf-8"))
SITES = {
    "tiddlywiki": (8104, "/"),
    "wagtail": (8102, "/admin/"),
    "fava": (8103, "/"),
    "roundup": (8101, "/t/"),
}
ACTIONS_ON_A_SITE = 1500  # since mapping alone does not end on most of them
INSTALL_SECONDS = 600


def is_real(app: str, finding: api.Finding) -> bool:
    return any(bug["says"] in f"{finding.error} {finding.trace}" for bug in REAL.get(app, []))


def unexplained(app: str, report: api.Report) -> list[str]:
    return [f"{app}: {each.error}" for each in report.findings if not is_real(app, each)]


def judge(apps: list[str], scratch: Path, targets: Targets) -> None:
    names = [*SITES, "demo", *(path.name for path in recordings())]
    chosen = [name for name in names if not apps or name in apps]
    with ProcessPoolExecutor(2) as pool:
        false = [each for own in pool.map(_explore, chosen, repeat(scratch)) for each in own]
    name = f"false findings on {len(chosen)} other apps"
    targets.check(name, str(false or "none"), "none", not false)
    for site in (name for name in chosen if name in SITES):
        lost = losses(site, scratch / site)
        targets.check(f"{site}, seeded records changed", str(lost or "none"), "none", not lost)


def _explore(name: str, scratch: Path) -> list[str]:
    out = scratch / f"{name}-sound"
    if name in SITES:
        report = _explore_site(name, scratch / name, out)
    else:
        app = next((path for path in recordings() if path.name == name), name)
        report = api.explore(device=f"virtual:{app}", out=out, settings=api.default_settings())
    probes = report.probe_counts.total() - report.probe_counts.get("pending", 0)
    print(f"     {name}: {report.run.outcome} after {report.actions} actions and {probes} probes")
    print(f"       It {report.data.tally}.", flush=True)
    for finding in report.findings:
        print(f"       {finding.kind}: {finding.error}: {finding.replay}", flush=True)
    return unexplained(name, report)


def _explore_site(name: str, work: Path, out: Path) -> api.Report:
    port, path = SITES[name]
    with _served(sites() / name, work, port), patch.dict(os.environ, APP_PASSWORD="qa-pass-123"):
        logins = [str(each) for each in work.glob("login.toml")]
        tables = {"explore": {"max_actions": ACTIONS_ON_A_SITE, "before": logins}}
        settings = api.default_settings().updated(tables)
        return api.explore(f"http://127.0.0.1:{port}{path}", out=out, settings=settings)


@contextmanager
def _served(site: Path, work: Path, port: int) -> Iterator[None]:
    socket.create_server(("127.0.0.1", port)).close()  # it fails if another program has the port
    shutil.copytree(site, work, copy_function=shutil.copyfile, dirs_exist_ok=True)
    work.chmod(0o755)
    with (work / "server.log").open("wb") as log:
        command = ["bash", work / "start.sh"]
        server = subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True)
    try:
        deadline = time.monotonic() + INSTALL_SECONDS
        while not _listens(port):
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{site.name} did not start. See {work / 'server.log'}.")
            time.sleep(0.2)
        yield
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
