"""Chromium's own process: its sandbox, its freezes, and what a kill leaves behind."""

import os
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import pytest

from tapwalk import api
from tapwalk_plugins.browser.connect import find_chromium
from tests.browser.small_sites import serving
from tests.harness import TAPWALK, flow_file, settings_with

PASSWORD = "c0rrect-h0rse-77"


@pytest.fixture
def program(tmp_path):
    """Chromium behind a script that notes its process, Playwright's driver and its arguments."""
    path = tmp_path / "chromium"
    path.write_text(f'#!/bin/sh\necho $$ $PPID "$@" >> "$0.log"\nexec "{find_chromium(None)}" "$@"')
    path.chmod(0o755)
    return path


def launches(program):
    return [line.split() for line in program.with_suffix(".log").read_text().splitlines()]


def survivors(program):
    """Return the living processes of each driver, and of each Chromium's process group."""
    ids = {each for launch in launches(program) for each in launch[:2]}
    listed = subprocess.run(["ps", "-Ao", "pid=,pgid=,stat="], capture_output=True, text=True)
    rows = map(str.split, listed.stdout.splitlines())
    return [pid for pid, group, state in rows if ids & {pid, group} and state[0] != "Z"]


@pytest.mark.parametrize("process", [0, 1], ids=["chromium", "driver"])
def test_a_frozen_browser_is_restarted_and_is_no_finding(tmp_path, program, process):
    def answer(path, form):
        if path == "/tea" and len(launches(program)) == 1:
            os.kill(int(launches(program)[0][process]), signal.SIGSTOP)
        return {"/": "<h1>Shop</h1><a href=/tea>Tea</a>", "/tea": "<h1>Tea</h1>"}[path]

    quick = ["browser.call_timeout_s=1.5", "browser.load_timeout_s=3", "explore.second_pass=false"]
    with serving(answer) as url:
        settings = settings_with(f"browser.program={program}", "recovery.outage_s=20", *quick)
        report = api.explore(url, out=tmp_path / "run", settings=settings)
    assert {screen.name for screen in report.screens.values()} == {"Shop", "Tea"}
    assert (report.run.outcome, report.findings, survivors(program)) == ("complete", [], [])


def test_a_browser_that_dies_between_two_calls_is_an_outage(program):
    settings = settings_with(f"browser.program={program}")
    with (
        serving(lambda *_: "<h1>Home</h1>") as url,
        api.open_device(api.DeviceRequest("browser", url, settings)) as device,
    ):
        os.kill(int(launches(program)[0][0]), signal.SIGKILL)
        with pytest.raises(api.DeviceError):
            while True:
                device.key("enter")
        with pytest.raises(api.DeviceError, match="has been restarted"):
            device.snapshot()
        device.launch()
        assert device.snapshot().in_app


@pytest.mark.parametrize("kill", [os.kill, os.killpg])
def test_a_kill_leaves_no_secret_no_folder_and_no_process(tmp_path, program, kill):
    is_inside = threading.Event()

    def answer(path, form):
        if path == "/inside":
            is_inside.set()
        if path.startswith("/enter"):
            keep = f"localStorage.word = document.cookie = 'word={PASSWORD}; max-age=999'"
            return f"<h1>{PASSWORD}</h1><script>{keep}</script><a href=/inside>Go on</a>"
        return "<form action=/enter><input type=password name=word><button>Enter</button></form>"

    def holding_the_password():
        files = (path for path in temporary.rglob("*") if path.is_file())
        forms = [PASSWORD.encode(), PASSWORD.encode("utf-16-le")]
        return [path for path in files if any(form in path.read_bytes() for form in forms)]

    flow = flow_file(
        tmp_path,
        {"do": "launch"},
        {"do": "type", "on": {"css": "input"}, "env": "WORD"},
        {"do": "tap", "on": "Enter"},
        {"do": "tap", "on": "Go on"},
        {"do": "expect", "on": "Never shown", "timeout_seconds": 100},
    )
    temporary = Path(tempfile.mkdtemp())  # Chromium's socket needs a shorter path than pytest's
    with serving(answer) as url:
        command = [*TAPWALK, "play", flow, "--app", url, "--out", tmp_path / "run"]
        with subprocess.Popen(
            [*command, f"--set=browser.program={program}"],
            env=os.environ | {"TMPDIR": str(temporary), "WORD": PASSWORD},
            start_new_session=True,
        ) as playing:
            has_entered = is_inside.wait(60)
            while_running = holding_the_password()
            kill(playing.pid, signal.SIGKILL)
    for _ in range(300):
        if not (left := [*survivors(program), *temporary.iterdir()]):
            break
        time.sleep(0.05)
    shutil.rmtree(temporary)
    assert (has_entered, while_running, left) == (True, [], [])


def test_the_sandbox_is_tried_first_and_can_be_required(program, monkeypatch, caplog):
    def open_with(*assignments):
        settings = settings_with(f"browser.program={program}", *assignments)
        with api.open_device(api.DeviceRequest("browser", url, settings)):
            pass

    refusal = 'case "$*" in *--no-sandbox*) ;; *) echo "No usable sandbox!" >&2; exit 1; esac\n'
    program.write_text(program.read_text().replace("exec", refusal + "exec"))
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    with serving(lambda *_: "<h1>Home</h1>") as url:
        open_with()
        assert "without its sandbox" in caplog.text
        with pytest.raises(api.InputError, match=r"browser\.sandbox"):
            open_with("browser.sandbox=true")
    assert ["--no-sandbox" in launch for launch in launches(program)] == [False, True, False]
