"""The command line, as a user meets it."""

import json
import os
import pty
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

from tapwalk import api
from tests.harness import APPS, TAPWALK, Explored, tapwalk

CIRCLE = f"virtual:{APPS / 'circle.py'}"


@pytest.mark.timeout(300)
def test_the_demo_finds_its_bugs_and_does_no_harm(tmp_path):
    result = tapwalk("demo", "--json", cwd=tmp_path, timeout=280)
    run = Explored(tmp_path / result.json["run"])
    assert (result.returncode, result.json["outcome"]) == (0, "complete")
    assert not {"signed-out", "account-deleted"} & set(run.effects)
    found = [(f["kind"], f["screen"], len(f["steps"])) for f in result.json["findings"]]
    assert sorted(found) == [
        ("crash", "Growth photo", 6),
        ("crash", "Statistics", 4),
        ("lost-data", "Edit profile", 7),
    ]
    assert result.json["probes"]["done"] == result.json["probes"]["total"] > 50
    assert result.json["screens"] >= 15
    assert len(list((run.folder / "screenshots").iterdir())) == result.json["screens"]
    graph = json.loads((run.folder / "graph.json").read_text())
    assert "Dialog: Name missing" in {screen["name"] for screen in graph["screens"]}
    assert {edge["source"] for edge in graph["edges"]} <= {s["id"] for s in graph["screens"]}
    assert "crash" in {edge["target"] for edge in graph["edges"]}
    assert (
        tapwalk("report", run.folder, "--json", cwd=tmp_path).json["elements"]
        == result.json["elements"]
    )


@pytest.mark.long
def test_a_budget_counts_across_resumes_from_any_folder(tmp_path):
    run = tmp_path / "run"
    options = ["--out", run, "--max-actions=5", "-v", "--set=probes.enabled=false"]
    first = tapwalk("explore", "--device=virtual:circle.py", *options, cwd=APPS)
    assert first.returncode == 0
    assert (
        "budget of 5 actions is spent" in first.stdout and f"tapwalk resume {run}" in first.stdout
    )
    assert "0 by gesture fallback, 0 stale" in first.stdout
    assert "\x1b" not in first.stdout + first.stderr
    assert "rpc click" in (run / "tapwalk.log").read_text()
    assert tapwalk("resume", run, "--max-actions=9", "--json").json["actions"] == 9
    assert tapwalk("resume", run, "--json").json["outcome"] == "complete"
    inputs = Explored(run).inputs
    assert (
        tapwalk("resume", run, "--json").json["actions"] == len(inputs) == len(Explored(run).inputs)
    )


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_at_a_step_and_the_run_resumes(tmp_path, number):
    command = [
        *TAPWALK,
        "explore",
        "--device",
        CIRCLE,
        "--out",
        tmp_path,
        "--set=settle.fixed_ms=50",
        "--set=probes.enabled=false",
        "--json",
    ]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        process.stderr.readline()
        process.send_signal(number)
        summary = json.loads(process.communicate()[0])
    assert (process.returncode, summary["outcome"]) == (3, "interrupted")
    assert "interrupted" in (tmp_path / "checklist.md").read_text()
    assert tapwalk("resume", tmp_path, "--json").json["elements"]["done"] == 18


def test_a_terminal_gets_a_live_display(tmp_path):
    ours, theirs = pty.openpty()
    command = [
        *TAPWALK,
        "explore",
        "--device",
        CIRCLE,
        "--out",
        tmp_path,
        "--set=probes.enabled=false",
    ]
    shown = b""
    with subprocess.Popen(
        command, stdout=theirs, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    ):
        os.close(theirs)
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert b"Ctrl-C stops" in shown and b"\x1b[2K" in shown and b"Complete" in shown


def test_an_app_that_dies_at_every_launch(tmp_path):
    result = tapwalk(
        "explore", f"--device=virtual:{APPS / 'stillborn.py'}", "--out", tmp_path, "--json"
    )
    assert (result.returncode, result.json["outcome"]) == (3, "interrupted")
    assert "org.example.stillborn dies at every launch" in result.stderr
    assert "NullPointerException: no config" in result.json["why"]
    launches = [line for line in Explored(tmp_path).journal if line["event"] == "launch"]
    assert len(launches) == result.json["findings"][0]["count"] == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--strategy=frontir"], "Did you mean frontier?"),
        (["--set=guard.enable=false"], "unknown setting guard.enable. Did you mean enabled?"),
        (["--config=missing.toml"], "missing.toml: No such file"),
        (["--device=virtual:nowhere"], "neither the path of a recording"),
        (["--device=virtual:."], "recording.json: No such file"),
        (["org.example.circus"], "org.example.circus is not installed"),
        (["--max-minutes=nan"], "max_minutes"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_nothing(tmp_path, arguments, message):
    result = tapwalk("explore", "--device", CIRCLE, "--out=run", *arguments, cwd=tmp_path)
    assert (result.returncode, result.stdout, list(tmp_path.iterdir())) == (2, "", [])
    assert message in result.stderr and len(result.stderr.splitlines()) == 1


def test_an_out_folder_with_a_run_in_it_is_left_alone(explore):
    run = explore("circle", "explore.max_actions=3")
    before = {path: path.read_bytes() for path in run.folder.iterdir()}
    result = tapwalk("explore", "--device", CIRCLE, "--out", run.folder)
    assert (result.returncode, f"tapwalk resume {run.folder}" in result.stderr) == (2, True)
    assert {path: path.read_bytes() for path in run.folder.iterdir()} == before


@pytest.mark.parametrize("command", ["resume", "report"])
def test_a_folder_that_is_not_a_run(tmp_path, command):
    result = tapwalk(command, tmp_path)
    assert (result.returncode, list(tmp_path.iterdir())) == (2, [])
    assert "is not a run" in result.stderr


def test_report_formats(explore, tmp_path):
    run = explore("circle")
    assert (
        tapwalk("report", run.folder, "--format=markdown").stdout
        == (run.folder / "checklist.md").read_text()
    )
    assert tapwalk("report", run.folder, "--out", tmp_path / "map.dot").returncode == 0
    assert (tmp_path / "map.dot").read_text().count(" -> ") == 3
    document = json.loads(tapwalk("report", run.folder, "--format=json").stdout)
    assert (len(document["checklist"]), len(document["graph"]["screens"])) == (18, 3)
    assert tapwalk("report", run.folder, "--format=pdf").returncode == 2


def test_inspect_gives_the_ids_that_a_run_uses(explore, corpus):
    app = corpus / "apps" / "airunlocker"
    inspected = {screen["screen"] for screen in tapwalk("inspect", app, "--json").json}
    assert set(explore(app).report.screens) <= inspected
    (live,) = tapwalk("inspect", f"--device=virtual:{app}", "--json").json
    assert live["screen"] in inspected


@pytest.mark.long
def test_bench_scores_by_the_journal(corpus):
    result = tapwalk("bench", corpus / "apps" / "airunlocker", "--json").json
    assert set(result["strategies"]) == set(api.strategy_names())
    assert (result["strategies"]["frontier"]["at_end"], result["identity"]) == (1, 1)


def test_help_imports_nothing_slow():
    script = (
        "import sys; from tapwalk.cli.main import main; main(['--help'], standalone_mode=False);"
        "sys.exit(' '.join({'pydantic', 'rich', 'lxml', 'adbutils'} & sys.modules.keys()) or 0)"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
