"""Kills, faults, a full disk and other processes. tools/soak.py does the same at length."""

import resource
import sqlite3
import subprocess
import time
from contextlib import closing

import pytest

from tapwalk import api
from tapwalk_plugins.android.adb import AdbServer, Link
from tapwalk_plugins.phone.options import FAULTS
from tests import harness
from tests.harness import TAPWALK, tapwalk
from tests.phone.recordings import node, state, write_recording
from tools import soak
from tools.common import explore as explore_by_command
from tools.common import town


@pytest.fixture(scope="module")
def village(tmp_path_factory):
    return town(tmp_path_factory.mktemp("village"), 9)


@pytest.fixture(scope="module")
def undisturbed(village):
    return explore_by_command(village, village.parent / "calm", *soak.QUICK)


def stay_awake(phone, command="get", value=""):
    link = Link(AdbServer("127.0.0.1", phone.adb_port, False), phone.serial, 10)
    return link.shell(f"settings {command} global stay_on_while_plugged_in {value}").strip()


@pytest.mark.parametrize(("strategy", "outliving"), [("frontier", False), ("dfs", True)])
def test_killed_runs_end_like_an_undisturbed_one(
    tmp_path, village, undisturbed, strategy, outliving
):
    trial = soak.with_kills(
        village, tmp_path / f"kills-{strategy}", strategy, 2, outliving=outliving
    )
    assert (trial.disturbances > 0, trial.flaws(undisturbed)) == (True, [])


@pytest.mark.parametrize("fault", FAULTS)
def test_each_fault_is_survived(tmp_path, village, undisturbed, fault):
    trial = soak.with_faults(village, tmp_path, "frontier", seed=1, faults=fault)
    assert (trial.disturbances > 0, trial.flaws(undisturbed)) == (True, [])


def test_a_tap_whose_reply_was_lost_is_not_sent_again(explore):
    run = explore("circle", 'phone.faults=["lost-reply"]', "phone.fault_every=3")
    idle = [label for label in run.touched() if not label.startswith("To ")]
    assert len(idle) == len(set(idle)) == 15
    assert run.report.run.outages > 0


def test_an_element_in_flight_at_a_kill_is_tried_once_more_and_marked(tmp_path):
    with harness.attached(tmp_path, "circle") as phone:
        command = [*TAPWALK, "explore", phone.package, "--out", tmp_path, *phone.options]
        stay_awake(phone, "put", "2")
        with subprocess.Popen(
            [*command, "--set=settle.fixed_ms=1500"], stderr=subprocess.PIPE
        ) as engine:
            run = harness.Explored(tmp_path)
            engine.stderr.readline()
            while not run.touched():
                time.sleep(0.01)
            live = run.report.run.outcome
            engine.kill()
        assert (live, run.report.run.outcome) == ("running", "interrupted")
        assert stay_awake(phone) == "7"
        assert tapwalk("resume", tmp_path, "--set=settle.fixed_ms=0").returncode == 0
        assert stay_awake(phone) == "2"
    first = run.touched()[0]
    assert (run.actions[1].result, run.item(first).reason) == (
        "interrupted",
        "tried again after an interruption",
    )


def test_a_long_outage_ends_with_exit_3_and_the_run_resumes(tmp_path):
    outage = [
        'phone.faults=["cable"]',
        "phone.fault_seconds=600",
        "phone.fault_every=5",
        "recovery.outage_s=1",
    ]
    run = harness.explore(tmp_path, "circle", *outage)
    assert (run.report.exit_status, run.report.run.outages) == (3, 1)
    assert "out of reach for 1 s" in run.report.run.why
    resumed = tapwalk("resume", tmp_path, "--set=phone.faults=[]", "--json")
    assert (resumed.returncode, resumed.json["elements"]["done"]) == (0, 18)


def test_a_full_disk_stops_the_run_cleanly_and_it_resumes(tmp_path):
    with harness.attached(tmp_path, "circle") as phone:
        api.explore(
            phone.package,
            out=tmp_path,
            settings=phone.settings.updated({"explore": {"max_actions": 2}}),
        )
        full = subprocess.run(
            [*TAPWALK, "resume", tmp_path],
            capture_output=True,
            text=True,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)),
        )
        assert (full.returncode, "Traceback" in full.stderr) == (3, False)
        assert "make room, and resume" in full.stdout
        assert api.resume(tmp_path).counts == {"done": 18}


def test_two_processes_cannot_take_one_phone(tmp_path):
    with harness.attached(tmp_path, "circle") as phone:
        command = ("explore", phone.package, "--out", tmp_path / "second", *phone.options)
        with api.open_device(api.DeviceRequest("", phone.package, phone.settings)) as device:
            here = tapwalk(*command)
            device.snapshot()
            # As from another host, where the lock file is not seen.
            elsewhere = tapwalk(*command, "--set=android.adb_host=localhost")
            assert device.snapshot().front
    assert (here.returncode, "is in use" in here.stderr) == (2, True)
    assert (elsewhere.returncode, "is using" in elsewhere.stderr) == (2, True)
    assert not (tmp_path / "second").exists()


def test_a_run_does_not_resume_on_a_changed_build_unless_told_to(explore, tmp_path):
    app = write_recording(tmp_path / "app", {"a": state("a", [node(100, "A"), node(300, "B")])})
    run = explore(app, "explore.max_actions=2")
    listing = app / "recording.json"
    listing.write_text(listing.read_text().replace('"start"', '"version": "2.0", "start"'))
    refused = tapwalk("resume", run.folder)
    assert (refused.returncode, "--allow-changed-build" in refused.stderr) == (2, True)
    assert len(run.inputs) == 2
    assert (
        tapwalk("resume", run.folder, "--allow-changed-build", "--json").json["outcome"]
        == "complete"
    )


def test_a_crash_just_before_a_kill_is_still_found(tmp_path):
    with harness.attached(tmp_path, "first_time") as phone:
        command = [*TAPWALK, "explore", phone.package, "--out", tmp_path, *phone.options]
        with subprocess.Popen(
            [*command, "--set=settle.fixed_ms=1500"], stderr=subprocess.PIPE
        ) as engine:
            engine.stderr.readline()
            while "crash" not in harness.Explored(tmp_path).visited:
                time.sleep(0.01)
            engine.kill()
        resumed = tapwalk("resume", tmp_path, "--set=settle.fixed_ms=0", "--json")
    (finding,) = resumed.json["findings"]
    assert (resumed.returncode, finding["count"], finding["steps"][-1]) == (
        1,
        1,
        'On Home, tap "Import"',
    )


@pytest.mark.parametrize("method", ["takeScreenshot", "objInfo"])
def test_a_call_that_always_fails_does_not_stop_the_run(explore, tmp_path, method):
    broken = f"from tapwalk_plugins.phone.wire.methods import METHODS\ndel METHODS[{method!r}]\n"
    (tmp_path / "app.py").write_text(harness.app_path("circle").read_text() + broken)
    assert explore(tmp_path / "app.py", "explore.screenshots=true").report.counts == {"done": 18}


def test_outputs_that_could_not_be_written_do_not_lift_the_budget(explore):
    run = explore("circle", "explore.max_actions=3")
    (run.folder / ".checklist.md.part").mkdir()
    assert tapwalk("resume", run.folder, "--max-actions=6").returncode == 3
    (run.folder / ".checklist.md.part").rmdir()
    assert tapwalk("resume", run.folder, "--json").json["actions"] == 6


@pytest.mark.parametrize("table", ["run", "devices", "screens", "views"])
def test_a_database_with_rows_missing_is_refused(explore, table):
    run = explore("circle", "explore.max_actions=4")
    with closing(sqlite3.connect(run.folder / "run.db")) as db, db:
        db.execute(f"delete from {table}")
    for read in (api.resume, api.read_report):
        with pytest.raises(api.InputError, match=r"run\.db is damaged"):
            read(run.folder)
    assert len(run.inputs) == 4
