"""Jobs, from submitting to the end, through whatever happens to workers, phones and the daemon."""

import os
import resource
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest

from tapwalk import api
from tapwalk.store.folder import RunFolder
from tests import sites
from tests.harness import APPS, TAPWALK, Explored, attached

CIRCLE = f"virtual:{APPS / 'circle.py'}"
# Slow enough to be caught in the middle.
LEISURELY = {
    "probes": {"enabled": False},
    "settle": {"fixed_ms": 60},
    "explore": {"screenshots": False},
}
ENDLESS = {"settle": {"fixed_ms": 300}}


@pytest.mark.long
def test_submit_reads_paths_and_settings_where_it_runs(start_daemon, tmp_path):
    daemon = start_daemon("--set=explore.screenshots=false")
    shutil.copy(APPS / "crashing.py", tmp_path)
    (tmp_path / "tapwalk.toml").write_text("[explore]\nmax_actions = 2")
    first = daemon.command("submit", "--device=virtual:crashing.py", "--json", cwd=tmp_path).json
    run = Path(first["run"])
    assert run.parent == tmp_path.resolve() / "runs"
    job = daemon.command("status", first["id"], "--follow", "--json").json
    assert (job["state"], job["result"]["outcome"], job["result"]["actions"]) == (
        ("done", "budget", 2)
    )
    assert not (run / "screenshots").exists()

    rest = daemon.command("submit", "--resume", run.name, "--wait", cwd=run.parent)
    assert rest.returncode == 1 and "Job 2 done" in rest.stdout and "crash ×" in rest.stdout
    assert api.read_report(run).run.outcome == "complete"


def test_jobs_wait_their_turn_and_can_be_stopped(start_daemon, tmp_path):
    daemon = start_daemon("--virtual-jobs=1")
    running, waiting = (daemon.submit(tmp_path / n, "virtual:demo", settings=ENDLESS) for n in "ab")
    (tmp_path / "no_app.py").touch()
    wrong = daemon.submit(tmp_path / "c", f"virtual:{tmp_path / 'no_app.py'}")
    twin = {"run": str(tmp_path / "b"), "devices": ["virtual:demo"]}
    assert daemon.request("POST", "/api/jobs", twin)[0] == 409
    daemon.under_way(running)
    assert "as many virtual jobs" in daemon.job(waiting)["why"]

    assert daemon.request("DELETE", f"/api/jobs/{waiting}")[0] == 409
    assert daemon.request("POST", f"/api/jobs/{waiting}/stop")[1]["state"] == "stopped"
    assert [daemon.request("DELETE", f"/api/jobs/{waiting}")[0] for _ in "12"] == [200, 404]
    stopped = daemon.command("stop", running, "--json").json
    assert (stopped["state"], stopped["exit_status"]) == ("stopped", 3)
    assert (tmp_path / "a" / "checklist.md").exists() and not (tmp_path / "b").exists()
    failed = daemon.ended(wrong)
    assert (failed["state"], failed["exit_status"], failed["starts"]) == ("failed", 2, 1)


@pytest.mark.long
def test_a_dead_worker_and_a_stuck_one_are_replaced(start_daemon, tmp_path):
    daemon = start_daemon("--stuck-seconds=6")
    number = daemon.submit(tmp_path / "run", CIRCLE, settings=LEISURELY)
    killed = daemon.under_way(number)
    os.kill(killed["pid"], signal.SIGKILL)
    second = daemon.until(number, lambda job: job["pid"] not in (None, killed["pid"]))
    os.kill(second["pid"], signal.SIGSTOP)
    job = daemon.ended(number)
    assert (job["result"]["outcome"], job["failures"]) == ("complete", 0)
    assert "killed by signal 9" in daemon.log.read_text()
    assert "no sign of life" in daemon.log.read_text()


def test_restarts_without_progress_are_bounded(start_daemon, tmp_path):
    daemon = start_daemon("--restarts=2", "--stuck-seconds=0.01")
    job = daemon.ended(daemon.submit(tmp_path / "run", CIRCLE))
    assert (job["state"], job["exit_status"], job["starts"]) == ("failed", 3, 3)


@pytest.mark.long
def test_a_job_outlives_the_daemon_however_that_ends(start_daemon, tmp_path):
    daemon, run = start_daemon(), tmp_path / "run"
    number = daemon.submit(
        run, "virtual:demo", settings=LEISURELY | {"explore": {"max_actions": 25}}
    )
    follow = [*TAPWALK, "status", str(number), "--follow", f"--home={daemon.home}"]
    with subprocess.Popen(follow, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as follower:
        follower.stderr.readline()
        daemon.under_way(number)
        daemon.process.kill()
        daemon.process.wait()
        while RunFolder(run).is_owned():
            time.sleep(0.02)
        orphaned = api.read_report(run)
        assert orphaned.run.outcome == "interrupted" and (run / "checklist.md").exists()

        (run / "checklist.md").unlink()
        daemon.start()
        daemon.until(
            number, lambda job: (job["progress"] or {}).get("actions", 0) > orphaned.actions
        )
        daemon.close()
        assert not RunFolder(run).is_owned() and (run / "checklist.md").exists()

        daemon.start()
        assert b"Job 1 done" in follower.communicate(timeout=60)[0]
    assert daemon.job(number)["result"]["outcome"] == "budget"
    assert len(Explored(run).inputs) == 25


@pytest.mark.long
def test_a_frozen_worker_of_a_killed_daemon_is_replaced(start_daemon, tmp_path):
    daemon = start_daemon("--stuck-seconds=6")
    number = daemon.submit(tmp_path / "run", CIRCLE, settings=LEISURELY)
    os.kill(daemon.under_way(number)["pid"], signal.SIGSTOP)
    daemon.process.kill()
    daemon.process.wait()
    daemon.start()
    assert daemon.ended(number)["result"]["outcome"] == "complete"
    assert "its earlier worker has not ended, and is killed" in daemon.log.read_text()


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="only Linux limits another process")
def test_the_daemon_outlasts_a_queue_that_cannot_be_written(start_daemon, tmp_path):
    with socket.socket() as no_adb_server:
        no_adb_server.bind(("127.0.0.1", 0))
        daemon = start_daemon(f"--set=android.adb_port={no_adb_server.getsockname()[1]}")
        number = daemon.submit(tmp_path / "a", app="org.example")
        _, most = roomy = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (4096, most))
        order = {"run": str(tmp_path / "b"), "app": "org.example"}
        assert daemon.request("POST", "/api/jobs", order)[0] == 503
        assert daemon.request("POST", f"/api/jobs/{number}/stop")[1]["state"] == "stopped"
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, roomy)
        daemon.close()
        daemon.start()
        assert [job["state"] for job in daemon.request("GET", "/api/jobs")[1]] == ["stopped"]


@pytest.mark.long
def test_jobs_wait_for_a_phone_and_take_it_in_turn(start_daemon, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        adb_port = probe.getsockname()[1]
    daemon = start_daemon(f"--set=android.adb_port={adb_port}")
    quick = {"steady_ms": 0, "min_quiet_ms": 0, "max_quiet_ms": 0}
    order = {
        "app": "org.tapwalk.demo",
        "settings": {"settle": quick, "explore": {"max_actions": 3}},
    }
    first, second = (daemon.submit(tmp_path / name, **order) for name in "ab")
    daemon.until(first, lambda job: "Cannot reach" in job["why"])

    with attached(tmp_path, "demo", adb_port=adb_port) as phone:
        request = api.DeviceRequest(phone.serial, phone.package, phone.settings, None, 0)
        daemon.until(second, lambda job: job["why"] == f"job {first} has its phone first")
        assert [daemon.ended(n)["exit_status"] for n in (first, second)] == [0, 0]
        assert daemon.job(second)["devices"] == [phone.serial]
        assert f"Phone {phone.serial}  free" in daemon.command("status").stdout

        with api.open_device(request):
            third = daemon.submit(tmp_path / "c", phone.serial, **order)
            held = daemon.until(third, lambda job: "trying again" in job["why"])
            assert (held["starts"], held["failures"]) == (0, 0)
        assert daemon.ended(third)["exit_status"] == 0
    assert f"The phone {phone.serial} is attached" in daemon.log.read_text()


def test_a_job_gets_a_network_phone_that_adb_has_forgotten(start_daemon, tmp_path):
    with attached(tmp_path, "circle") as phone:
        subprocess.run([phone.adb_path, "-P", str(phone.adb_port), "disconnect"], check=True)
        daemon = start_daemon(*phone.options)
        settings = {"explore": {"max_actions": 3}}
        job = daemon.submit(tmp_path / "run", phone.serial, app=phone.package, settings=settings)
        assert daemon.ended(job)["state"] == "done"


def test_a_flow_can_be_submitted(start_daemon, tmp_path):
    daemon = start_daemon()
    options = [
        "--csv=config/flows/plants.csv",
        "--device=virtual:demo",
        f"--out={tmp_path / 'run'}",
    ]
    refused = daemon.command("submit", "--flow=config/flows/login.toml", "--device=virtual:demo")
    assert refused.returncode == 2 and "APP_PASSWORD" in refused.stderr
    job = daemon.command(
        "submit", "config/flows/add-plants.toml", *options, "--wait", "--json"
    ).json
    assert (job["kind"], job["exit_status"], job["result"]["rows"]["passed"]) == ("play", 0, 3)
    assert Explored(tmp_path / "run").effects == ["plant-added"] * 3


@pytest.mark.long
def test_a_url_is_a_job_for_the_browser(start_daemon, tmp_path):
    daemon = start_daemon()
    with sites.static() as site:
        job = daemon.ended(daemon.submit(tmp_path / "run", app=f"{site.url}/second.html"))
    assert (job["exit_status"], job["devices"]) == (0, ["browser"]) and "second" in site.notes
