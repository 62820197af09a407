"""A budget or a signal ends a run, even in a step that would never end."""

import signal
import subprocess

import pytest

from tapwalk import api
from tests.harness import TAPWALK, app_path, tapwalk

STUCK = """
from pathlib import Path
from tapwalk import api
from tapwalk.explore import overrun

overrun.GRACE_SECONDS = 0.5

@api.rule
def never_ends(step):
    if Path("stuck").exists():
        print("computing", flush=True)
        while True:
            pass
"""


@pytest.mark.long
@pytest.mark.parametrize("ending", ["budget", "interrupted"])
def test_a_step_that_never_ends_is_cut_off_and_the_run_can_be_resumed(tmp_path, ending):
    (tmp_path / "rules.py").write_text(STUCK)
    (tmp_path / "stuck").touch()
    command = [*TAPWALK, "explore", f"--device=virtual:{app_path('two_pages')}", "--out=run"]
    command += ["--plugin=rules.py", "--set=probes.enabled=false", "--set=phone.pace=instant"]
    command += ["--max-minutes=0.1"] * (ending == "budget")
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        assert "computing\n" in iter(process.stdout.readline, "")
        if ending == "interrupted":
            process.send_signal(signal.SIGTERM)
        process.communicate(timeout=60)
    run = api.read_report(tmp_path / "run").run
    assert run.outcome == ending and "cut off" in run.why
    (tmp_path / "stuck").unlink()
    resumed = tapwalk("resume", "run", "--max-minutes=9", "--json", cwd=tmp_path)
    assert resumed.json["outcome"] == "complete"
