import json
import subprocess
import time
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import pytest

from tests.harness import TAPWALK, tapwalk


class Daemon:
    """A real daemon process, which can be killed and started again in the same home."""

    def __init__(self, folder, options):
        self.home = folder / "home"
        self.log = folder / "daemon.log"
        self.options = ["--backoff-seconds=0.05", *options]
        self.start()

    def start(self):
        command = [*TAPWALK, "daemon", "--json", f"--home={self.home}", *self.options]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, cwd="/")
        with self.process.stdout as announcement:
            self.port = json.loads(announcement.readline())["port"]
        self.token = (self.home / "token").read_text().strip()

    def close(self):
        self.process.terminate()
        assert self.process.wait(90) == 0
        assert "Traceback" not in self.log.read_text()

    def command(self, *arguments, cwd=None):
        return tapwalk(*arguments, f"--home={self.home}", cwd=cwd)

    def request(self, method, path, body=None, **headers):
        headers = {"Authorization": f"Bearer {self.token}"} | headers
        body = json.dumps(body) if isinstance(body, dict) else body
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=30)) as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            return response.status, json.load(response)

    def submit(self, run, *devices, **order):
        order |= {"run": str(run), "devices": devices}
        status, job = self.request("POST", "/api/jobs", order)
        assert status == 201, job
        return job["id"]

    def job(self, number):
        return self.request("GET", f"/api/jobs/{number}")[1]

    def until(self, number, condition):
        deadline = time.monotonic() + 60
        while not condition(job := self.job(number)):
            assert job["exit_status"] is None and time.monotonic() < deadline, job
            time.sleep(0.02)
        return job

    def ended(self, number):
        return self.until(number, lambda job: job["exit_status"] is not None)

    def under_way(self, number):
        return self.until(number, lambda job: job["progress"] and job["progress"]["actions"])


def _daemons(folder):
    with ExitStack() as stack:
        yield lambda *options: stack.enter_context(closing(Daemon(folder, options)))


@pytest.fixture
def start_daemon(tmp_path):
    yield from _daemons(tmp_path)


@pytest.fixture(scope="module")
def start_daemon_for_module(tmp_path_factory):
    yield from _daemons(tmp_path_factory.mktemp("daemon"))
