"""A real Temporal server and `tapwalk worker` processes on loopback, each with its own home."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from tests.harness import TAPWALK, tapwalk
from tests.sites import free_port

TEMPORAL = shutil.which("temporal") or shutil.which(Path(sys.prefix, "temporal/bin/temporal"))


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (met := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.1)
    return met


class Lab:
    def __init__(self, folder, store=None, **variables):
        self.folder, self.port, self.workers = folder, free_port(), {}
        self.address, self.store = f"127.0.0.1:{self.port}", store or folder / "store"
        own = {"SERVER": self.address, "STORE": str(self.store), "KEY": "0123456789abcdef" * 2}
        self.env = {f"TAPWALK_{name}": value for name, value in own.items()} | variables
        self.start_server()

    def start_server(self):
        options = ["--ip=127.0.0.1", f"--port={self.port}", "--headless", "--log-level=error"]
        options += [f"--db-filename={self.folder / 'temporal.db'}"]
        with (self.folder / "temporal.log").open("a") as log:
            self.server = subprocess.Popen(
                [TEMPORAL, "server", "start-dev", *options],
                stdout=log,
                stderr=log,
                env=os.environ | {"TEMPORAL_VERSION_CHECK_DISABLED": "1"},
            )
        until(self._listens)
        until(lambda: self.temporal("workflow", "count").returncode == 0)

    def _listens(self):
        assert self.server.poll() is None
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True

    def kill_server(self):
        self.server.kill()
        self.server.wait()

    def temporal(self, *arguments):
        command = [TEMPORAL, *arguments, f"--address={self.address}"]
        return subprocess.run(command, capture_output=True, text=True)

    def start_worker(self, name, *options, **variables):
        home = self.folder / name
        command = [*TAPWALK, "worker", "--json", f"--name={name}", f"--home={home}", *options]
        with (self.folder / f"{name}.log").open("a") as log:
            env = os.environ | self.env | variables
            worker = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, cwd="/", env=env)
        with worker.stdout as announcement:
            assert json.loads(announcement.readline())["name"] == name
        self.workers[name] = worker

    def signal_host(self, name, number):
        """Signal a worker and its jobs' processes, as when a machine dies or freezes."""
        worker = self.workers[name]
        listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid="], text=True)
        pairs = (map(int, line.split()) for line in listing.splitlines())
        for pid in [worker.pid, *(pid for pid, parent in pairs if parent == worker.pid)]:
            with suppress(ProcessLookupError):
                os.kill(pid, number)
        if number == signal.SIGKILL:
            self.workers.pop(name).wait()

    def end_workers(self):
        for name in self.workers:
            self.signal_host(name, signal.SIGCONT)
            self.workers[name].terminate()
        while self.workers:
            name, worker = self.workers.popitem()
            assert worker.wait(90) == 0
            assert "Traceback" not in (self.folder / f"{name}.log").read_text()

    def close(self):
        try:
            self.end_workers()
        finally:
            self.kill_server()

    def command(self, *arguments, timeout=170, **variables):
        return tapwalk(*arguments, cwd=self.folder, env=self.env | variables, timeout=timeout)
