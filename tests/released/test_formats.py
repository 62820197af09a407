"""What users stored with a release opens whole. `tools.pin` wrote these files with that release."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from subprocess import PIPE

import pytest

from tapwalk import api
from tests import harness
from tests.daemon.conftest import Daemon
from tests.harness import Explored, tapwalk

HERE = Path(__file__).parent
RELEASES = sorted(path.parent for path in HERE.glob("*/printed.json"))
QUICKLY = "--set=phone.pace=instant"
CLUB = {"login", "home", "courts", "court", "guest", "options", "options/about"}
COLUMNS_WITH_PATHS = {
    "run.db": [("run", "settings"), ("devices", "address"), ("play", "flow"), ("play", "csv")],
    "queue.db": [("jobs", "job")],
}


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def printed(request, tmp_path, monkeypatch):
    """Copy a release's files into the current folder, and return what it printed about them."""
    for source in (HERE / "inputs", request.param):
        shutil.copytree(source, tmp_path, dirs_exist_ok=True)
    text = (tmp_path / "printed.json").read_text()
    folder = json.loads(text)["folder"]
    for path in tmp_path.glob("*/*.db"):
        with closing(sqlite3.connect(path)) as db, db:
            for table, column in COLUMNS_WITH_PATHS[path.name]:
                moved = f"update {table} set {column} = replace({column}, ?, ?)"
                db.execute(moved, [folder, str(tmp_path)])
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CLUB_PASSWORD", "open-sesame-7")
    return json.loads(text.replace(folder, str(tmp_path)))


def without_new_keys(now, then):
    """Later releases may add keys to JSON, at any depth."""
    if isinstance(then, dict):
        return {key: without_new_keys(now[key], then[key]) for key in then}
    if isinstance(then, list):
        return [without_new_keys(*pair) for pair in zip(now, then, strict=True)]
    return now


def assert_includes(now, then):
    assert without_new_keys(now, then) == then


def test_runs_give_the_same_reports(printed):
    for run, summary in printed["reports"].items():
        assert_includes(tapwalk("report", run, "--json").json, summary)
    checklist = Path("finished/checklist.md").read_text()
    assert 'guarded, deleting: "Delete account"' in checklist
    page = Path("finished/report.html").read_text()
    assert "Guarded: deleting" in page and "[[guard.allow]]" in page


def test_an_interrupted_run_resumes_to_its_end(printed):
    before = api.read_report("interrupted")
    assert before.run.outcome == "interrupted" and before.counts["pending"]
    result = tapwalk("resume", "interrupted", QUICKLY, "--json")
    assert (result.json["outcome"], result.json["elements"]["pending"]) == ("complete", 0)
    whole = api.read_report("finished")
    after = api.read_report("interrupted")
    assert after.screens.keys() == {s.id for s in whole.screens.values() if s.name != "Rules"}
    assert [finding.id for finding in after.findings] == [whole.findings[0].id]


def test_an_interrupted_play_sends_only_the_rows_that_are_left(printed):
    rows = printed["reports"]["play"]["rows"]
    left = ["ash", "elm", "fir", "oak"][-rows["pending"] :]
    assert 0 < rows["pending"] < rows["total"]
    assert tapwalk("resume", "play", QUICKLY, "--json").json["rows"]["pending"] == 0
    assert Explored(Path("play")).effects == [f"added {name}" for name in left]


def test_a_run_serves_from_and_diff(printed):
    options = ["--device=virtual:club.py", "--before=login.toml", "--start=club://rules"]
    tapwalk("explore", *options, "--from=finished", "--out=next")
    run = Explored(Path("next"))
    assert run.visited >= CLUB
    tried = [action.label for action in run.actions if action.purpose == "try"]
    assert tried[-1] == "Website"  # which was a trap in that run
    assert api.diff("finished", "next").changes == []


def test_screen_ids_and_fingerprints_in_settings_still_match(printed):
    options = ["--device=virtual:club.py", "--before=login.toml", "--config=settings.toml"]
    result = tapwalk("explore", *options, "--out=next", "--json")
    assert (result.returncode, result.json["unmet"]) == (0, [])
    assert [finding["known"] for finding in result.json["findings"]] == [True]
    run = Explored(Path("next"))
    assert "options" in run.visited and {"About", "Reminders"}.isdisjoint(run.touched())


def test_flows_load_and_a_findings_flow_still_fails(printed):
    assert_includes(tapwalk("play", "every-key.toml", "--dry-run", "--json").json, printed["flow"])
    result = tapwalk("play", "finding.toml", "--device=virtual:club.py", "--json")
    (finding,) = printed["reports"]["finished"]["findings"]
    assert [each["fingerprint"] for each in result.json["findings"]] == [finding["fingerprint"]]


def test_a_recording_shows_the_same_screens_and_its_crash(printed):
    assert_includes(tapwalk("inspect", "recording", "--json").json, printed["inspect"])
    report = harness.explore(Path("next"), Path("recording"), "guard.enabled=false").report
    assert [finding.error for finding in report.findings] == ["java.lang.Error: none"]


def test_a_queue_keeps_its_ended_jobs_and_runs_the_others(printed, tmp_path):
    (tmp_path / "home").chmod(0o700)
    with closing(Daemon(tmp_path, [])) as daemon:
        assert_includes(daemon.job(1), printed["jobs"][0])
        assert daemon.ended(2)["result"]["actions"] == 2
        assert daemon.ended(3)["result"]["rows"]["passed"] == 4


def test_an_older_daemon_can_start_the_worker_and_the_recorder(printed):
    """A daemon that is running during an upgrade starts both by name, and speaks as it did."""

    def last_message(module, request):
        command = [sys.executable, "-P", "-m", f"tapwalk.daemon.{module}"]
        with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, text=True) as child:
            print(request, file=child.stdin, flush=True)
            return json.loads(list(child.stdout)[-1])

    with closing(sqlite3.connect("home/queue.db")) as db:
        ((job,),) = db.execute("select job from jobs where id = 3")
    assert last_message("worker", job)["ending"]["exit_status"] == 0
    request = {"app": None, "device": "virtual:nothing", "settings": {}}
    assert "nothing" in last_message("pages.recorder", json.dumps(request))["error"]
