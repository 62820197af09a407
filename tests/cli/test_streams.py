"""A run outlasts its terminal, and status 1 is only ever a verdict on the app."""

import os
import pty
import shlex
import signal
import subprocess
import sys

import pytest

from tapwalk import api
from tests.harness import APPS, TAPWALK

EXPLORE = [
    *("explore", f"--device=virtual:{APPS / 'circle.py'}", "--out=run"),
    "--set=probes.enabled=false",
]
needs_dev_full = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has /dev/full")


def in_shell(arguments, redirection, folder):
    line = f"set -o pipefail; {shlex.join([*TAPWALK, *arguments])} {redirection}"
    return subprocess.run(["bash", "-c", line], cwd=folder, capture_output=True, text=True)


def is_whole(run):
    return api.read_report(run).run.outcome == "complete" and (run / "report.html").exists()


@pytest.mark.parametrize("redirection", ["2>&1 | head -c1", "--json <&- >&- 2>&-"])
def test_a_run_needs_no_reader(redirection, tmp_path):
    assert in_shell(EXPLORE, redirection, tmp_path).returncode == 0
    assert is_whole(tmp_path / "run")


@needs_dev_full
def test_a_full_stream_fails_only_a_command_whose_result_it_loses(tmp_path):
    assert in_shell(EXPLORE, ">/dev/full 2>/dev/full", tmp_path).returncode == 0
    assert is_whole(tmp_path / "run")
    lost = in_shell(["report", "run", "--format=json"], ">/dev/full", tmp_path)
    assert lost.returncode == 3 and "standard output: No space left" in lost.stderr
    assert in_shell(["report", "nowhere"], "2>/dev/full", tmp_path).returncode == 2


def test_a_run_goes_on_after_its_terminal_has_gone(tmp_path):
    ours, its = pty.openpty()
    command = [*TAPWALK, *EXPLORE, "--set=settle.fixed_ms=50"]
    with subprocess.Popen(command, cwd=tmp_path, stdin=its, stdout=its, stderr=its) as run:
        os.close(its)
        while b"Ctrl-C stops" not in os.read(ours, 4096):
            pass
        os.close(ours)
        run.send_signal(signal.SIGHUP)
    assert run.returncode == 0 and is_whole(tmp_path / "run")


def test_a_failure_of_tapwalk_itself_is_status_3_and_can_be_resumed(tmp_path):
    broken = (
        "from tapwalk.explore.loop.planner import Planner; from tapwalk.cli.main import main;"
        "from tapwalk import api; api.read_report = Planner.select = lambda _: {}['hunter' + '2'];"
        "main()"
    )
    for arguments in (EXPLORE, ["report", "run"]):
        command = [sys.executable, "-c", broken, *arguments]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        said = result.stdout + result.stderr + (tmp_path / "run" / "tapwalk.log").read_text()
        assert result.returncode == 3 and "tapwalk itself failed" in result.stdout + result.stderr
        assert "Traceback" not in result.stderr and "hunter2" not in said
    assert "<error" in (tmp_path / "run" / "junit.xml").read_text()
    assert api.resume(tmp_path / "run").exit_status == 0
