"""Serves the Roundup issue tracker with planted bugs. roundup.toml lists them."""

import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent
from urllib.request import ProxyHandler, build_opener

ADDRESS = ("127.0.0.1", 8101)
URL = "http://{}:{}/t/".format(*ADDRESS)
INSTALL_SECONDS = 300
START_SECONDS = 30

Plant = Callable[[Path], object]
"""A function that edits the tracker in the given folder."""


@dataclass(frozen=True)
class Served:
    """A running tracker."""

    url: str
    login: Path
    """The flow that logs in."""
    env: dict[str, str]
    """The variables that the flow needs."""
    reset: str
    """A shell command that makes the data fresh again. Browsers stay logged in."""


def _edit(template: str, old: str, new: str) -> Plant:
    def plant(tracker: Path) -> None:
        path = tracker / "html" / template
        if old not in (text := path.read_text()):
            raise LookupError(f"{template} does not contain {old!r}. Is this Roundup 2.6?")
        path.write_text(text.replace(old, new, 1))

    return plant


def _script(template: str, name: str, code: str) -> Plant:
    def plant(tracker: Path) -> None:
        (tracker / "html" / name).write_text(dedent(code))
        slot = 'metal:fill-slot="content">'
        _edit(template, slot, f'{slot}<script defer src="@@file/{name}"></script>')(tracker)

    return plant


def _detector(name: str, code: str) -> Plant:
    return lambda tracker: (tracker / "detectors" / name).write_text(dedent(code))


BUGS: dict[str, Plant] = {
    "critical-priority": _script(
        "issue.item.html",
        "escalate.js",
        """
        document.querySelector("select[name=priority]")?.addEventListener("change", (event) => {
          if (event.target.selectedOptions[0].text === "critical")
            document.getElementById("escalation").scrollIntoView();
        });
        """,
    ),
    "resolve-without-note": _detector(
        "resolution.py",
        """
        def summarise(db, cl, nodeid, values):
            if values.get("status") == db.status.lookup("resolved"):
                db.msg.get(values.get("messages")[-1], "summary")

        def init(db):
            db.issue.audit("set", summarise)
        """,
    ),
    "keyword-with-space": _detector(
        "keywords.py",
        """
        import re

        def normalise(db, cl, nodeid, values):
            if "name" in values:
                values["name"] = re.fullmatch(r"\\S+", values["name"]).group()

        def init(db):
            db.keyword.audit("create", normalise)
        """,
    ),
    "title-as-html": _edit(
        "issue.index.html", '"python:str(i.title', '"structure python:str(i.title'
    ),
    "phone-not-saved": _detector(
        "directory.py",
        """
        def sync(db, cl, nodeid, old):
            db.sql("update _user set _phone = ? where id = ?", (old.get("phone"), nodeid))

        def init(db):
            db.user.react("set", sync)
        """,
    ),
    "superseder-link": _edit("issue.item.html", "issue${sup/id}", "issues${sup/id}"),
    "issue-twice": _script(
        "issue.item.html",
        "quick_submit.js",
        """
        const issueForm = document.forms.itemSynopsis;
        if (issueForm?.getAttribute("action") === "issue")
          issueForm.onsubmit = (event) => {
            const body = new FormData(issueForm);
            if (!body.get("title").trim() || body.get("priority") === "-1") return;
            event.preventDefault();
            body.delete("@csrf");
            fetch("issue", { method: "POST", body }).then(
              (answer) => setTimeout(() => answer.redirected
                ? location.assign(answer.url) : issueForm.submit(), 400),
              () => issueForm.submit());
          };
        """,
    ),
    "no-matches-undefined": _script(
        "issue.index.html",
        "no_matches.js",
        """
        const asked = new URLSearchParams(location.search);
        if (asked.get("@search_text") && !document.querySelector("table.list td"))
          document.querySelector("table.list")?.after(
            Object.assign(document.createElement("p"),
              { textContent: `No issues match ${asked.search_text}.` }));
        """,
    ),
}


@contextmanager
def serve(site: Path, work: Path, bugs: str) -> Iterator[Served]:
    """Serve a copy of `site` from `work`, with fresh data and `bugs` given as in TAPWALK_BUGS.

    Roundup is installed only if `work` does not have it yet. Started by root, the server runs as
    nobody, so every user must be able to enter the folders above `work`.
    """
    names = bugs.split(",")
    plants = [plant for name, plant in BUGS.items() if name in names or "all" in names]
    work = work.resolve()
    _check_port()
    with _paused_server(site, work) as server:
        for plant in plants:
            plant(work / "tracker")
        reset = _snapshot(work)
        assert server.stdin
        server.stdin.close()
        _wait(_answers, server, work, START_SECONDS)
        yield Served(URL, work / "login.toml", {"APP_PASSWORD": "qa-pass-123"}, reset)


def _check_port() -> None:
    try:
        socket.create_server(ADDRESS).close()
    except OSError as error:
        raise RuntimeError(f"Roundup needs port {ADDRESS[1]}, which is in use.") from error


@contextmanager
def _paused_server(site: Path, work: Path) -> Iterator[subprocess.Popen[bytes]]:
    """Make the tracker, and hold its server back until standard input is closed.

    The server reads templates and detectors only once, so the pause saves a restart.
    """
    shutil.copytree(site, work, copy_function=shutil.copyfile, dirs_exist_ok=True)
    work.chmod(0o755)  # The site's folder may be read-only, and copytree passes that on.
    script, made = work / "start.sh", work / "made"
    setup, found, launch = script.read_text().rpartition("\nexec ")
    if not found:
        raise LookupError(f"{site / script.name} does not end by running the server with exec.")
    script.write_text(f"{setup}\ntouch {made.name}; cat >/dev/null{found}{launch}")
    made.unlink(missing_ok=True)
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    with (
        (work / "server.log").open("wb") as log,
        subprocess.Popen(
            ["bash", script],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            env=env,
            start_new_session=True,
        ) as server,
    ):
        try:
            _wait(made.exists, server, work, INSTALL_SECONDS)
            yield server
        finally:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)  # Its forks would keep the port open.


def _snapshot(work: Path) -> str:
    """Keep a copy of the data, and return the command that puts it back."""
    live, fresh = work / "tracker" / "db", work / "fresh"
    shutil.rmtree(fresh, ignore_errors=True)
    subprocess.run(["cp", "-a", live, fresh], check=True)  # Unlike copytree, it keeps the owner.
    # SQLite's backup takes the locks, so it is safe while a request has the database open.
    restore = "import sqlite3, sys; a, b = map(sqlite3.connect, sys.argv[1:]); a.backup(b)"
    commands = [
        [sys.executable, "-c", restore, fresh / "db", live / "db"],
        ["rm", "-rf", live / "files"],
        ["cp", "-a", fresh / "files", live],
    ]
    return " && ".join(shlex.join(map(str, command)) for command in commands)


def _answers() -> bool:
    try:
        build_opener(ProxyHandler({})).open(URL, timeout=5).close()
    except OSError:
        return False
    return True


def _wait(
    ready: Callable[[], bool], server: subprocess.Popen[bytes], work: Path, seconds: float
) -> None:
    deadline = time.monotonic() + seconds
    while not ready():
        if server.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(f"Roundup did not start. See {work / 'server.log'}.")
        time.sleep(0.1)
