"""Jobs on a real Temporal server, with workers that have separate homes."""

import json
import os
import signal
from collections import Counter
from contextlib import closing
from subprocess import PIPE, Popen

import pytest

from tapwalk import api
from tapwalk.hosts.client import connected
from tests import harness
from tests.lab import TEMPORAL, Lab, until

PASSWORD, TOKEN = "cobalt-heron-77", "quartz-lynx-58"
QUICK = ("--set=probes.enabled=false", "--set=explore.screenshots=false")
ORDER = [
    {"do": "tap", "on": "Order"},
    {"do": "type", "on": {"id": "name"}, "label": "Name"},
    {"do": "tap", "on": "Submit", "delay_seconds": 0.2},
    {"do": "tap", "on": "Another"},
]


def virtual(app):
    return f"virtual:{harness.app_path(app)}"


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    if not TEMPORAL:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("run `make temporal`")
    with closing(Lab(tmp_path_factory.mktemp("lab"))) as lab, connected(lab.address) as server:
        lab.job = lambda name: server.jobs([name])[0]
        yield lab


@pytest.fixture
def lab(running, request):
    """Each test has a pool of its own."""
    running.pool = f"--pool={request.node.name[5:40]}"
    yield running
    running.end_workers()


def test_a_batch_is_shared_out_and_comes_back_as_one_summary(lab, tmp_path):
    for name in ("ash", "birch"):
        lab.start_worker(name, lab.pool, "--browsers=1")
    (idle := tmp_path / "idle.py").write_text(
        harness.app_path("markup").read_text().replace('"odd"', '"deep"', 1)
    )
    apps = (virtual("markup"), f"virtual:{idle}")
    ended = lab.command("submit", *apps, lab.pool, "--wait", "--json", f"--out={tmp_path}", *QUICK)
    assert (ended.returncode, ended.json["counts"]) == (1, {"did not pass": 1, "passed": 1})
    assert {job["host"] for job in ended.json["jobs"]} == {"ash", "birch"}
    run = harness.Explored(tmp_path / "1-markup.py")
    assert "crash" in run.visited and (run.folder / "report.html").exists()
    (finding,) = run.report.findings
    assert f"--device {apps[0]} " in run.report.replay_command(finding)
    overview = lab.command("status", lab.pool).stdout
    assert "lately served by ash, birch" in overview and finding.error in overview
    assert not any((lab.folder / "ash" / "worker").glob("*/run"))


def test_no_row_is_sent_twice_by_a_host_that_comes_back_or_from_an_older_copy(lab, tmp_path):
    """Two phones stand for one backend. The first host freezes, long after its last copy."""
    rows = [f"guest {n}" for n in range(1, 17)]
    (tmp_path / "in.csv").write_text("\n".join(["Name", *rows]))
    flow = harness.flow_file(tmp_path, {"do": "launch"}, *ORDER, loop_start=3)
    near, far = harness.Explored(tmp_path / "near"), harness.Explored(tmp_path / "far")
    with (
        harness.attached(near.folder, "orders") as one,
        harness.attached(far.folder, "orders") as two,
    ):
        lab.start_worker("ash", lab.pool, "--phones", "--copy-every=600", *one.options)
        given = (f"--flow={flow}", f"--csv={tmp_path / 'in.csv'}", "--lost-after=5")
        with api.open_device(api.DeviceRequest(one.serial, one.package, one.settings)):
            name = lab.command("submit", one.package, *given, lab.pool, "--json").json["id"]
            until(lambda: "in use by another tapwalk" in lab.job(name)["why"])
        until(lambda: (near.folder / "phone.jsonl").exists() and len(near.effects) >= 6)
        lab.signal_host("ash", signal.SIGSTOP)
        lab.start_worker("birch", lab.pool, f"--phone={two.serial}", *two.options)
        until(lambda: (far.folder / "phone.jsonl").exists() and len(far.effects) >= 2)
        lab.signal_host("ash", signal.SIGCONT)
        job = lab.command("status", name, "--follow", f"--out={tmp_path / 'run'}", "--json").json
    sent = Counter(effect[8:-1] for effect in near.effects + far.effects)
    verdicts = {rows[each["row"] - 1]: each["result"] for each in job["result"]["results"]}
    assert set(sent.values()) == {1} and list(verdicts) == rows
    assert all(row in sent for row in rows if verdicts[row] == "passed")
    assert Counter(verdicts.values())["passed"] >= len(rows) - 1
    assert job["host"].startswith("birch") and job["devices"] == [two.serial]
    assert job["starts"] <= 4  # the phone that was in use has not used up its attempts


@pytest.mark.long
def test_a_job_is_stopped_resumed_and_outlives_its_host(lab, tmp_path):
    lab.start_worker("ash", lab.pool, "--browsers=1", "--copy-every=0.2")
    slow = ("--set=care.actions_per_minute=300", "--lost-after=5", lab.pool, "--json")
    name = lab.command("submit", virtual("ways"), *QUICK, *slow).json["id"]
    until(lambda: (lab.job(name)["progress"] or {}).get("actions", 0) > 3)
    assert lab.command("stop", name, "--json").json["state"] == "stopped"
    lab.command("status", name, f"--out={tmp_path / 'run'}")
    before = api.read_report(tmp_path / "run")
    assert before.run.outcome == "interrupted" and before.actions > 3

    name = lab.command("submit", f"--resume={before.folder}", *slow).json["id"]
    with pytest.raises(api.InputError, match=f"was handed to the job {name}"):
        api.resume(before.folder)
    until(lambda: (lab.job(name)["progress"] or {}).get("actions", 0) > before.actions + 10)
    lab.signal_host("ash", signal.SIGKILL)
    lab.start_worker("birch", lab.pool, "--browsers=1", "--set=care.actions_per_minute=60000")
    job = lab.command("status", name, "--follow", f"--out={before.folder}", "--json").json
    assert (job["state"], job["host"], job["starts"]) == ("done", "birch", 2)
    run, undisturbed = harness.Explored(before.folder), harness.explore(tmp_path / "whole", "ways")
    assert run.report.run.started_at == before.run.started_at
    assert run.visited == undisturbed.visited and api.resume(before.folder).actions


def test_a_batch_that_no_worker_serves_says_so_and_can_be_stopped(lab):
    queued = lab.command("submit", "virtual:demo", "virtual:course", lab.pool, "--json")
    assert "No worker has served the pool" in queued.stderr
    stopped = lab.command("stop", queued.json["id"], "--json").json
    assert (stopped["counts"], stopped["exit_status"]) == ({"stopped": 2}, 3)


@pytest.mark.long
def test_a_restart_of_the_server_leaves_the_summary_whole(lab, tmp_path):
    command = [*harness.TAPWALK, "submit", "virtual:course", "--max-actions=1", lab.pool]
    command += ["--wait", "--json", f"--out={tmp_path / 'run'}"]
    with Popen(command, stdout=PIPE, stderr=PIPE, text=True, env=os.environ | lab.env) as submitter:
        next(line for line in submitter.stderr if "waiting" in line)
        lab.kill_server()
        assert "does not answer" in submitter.stderr.readline()
        lab.start_server()
        lab.start_worker("ash", lab.pool, "--browsers=1")
        assert json.loads(submitter.communicate()[0])["result"]["actions"] == 1


def test_secrets_reach_the_app_but_neither_the_history_nor_the_store(lab, tmp_path):
    (tmp_path / "in.csv").write_text(f"Word\n{PASSWORD}\n")
    harness.flow_file(tmp_path / "parts", {"do": "launch"}, {"do": "tap", "on": "Account"})
    steps = [
        {"do": "run", "flow": "../parts/flow.toml"},
        {"do": "type", "on": {"id": "token"}, "env": "SHOP_TOKEN"},
        {"do": "type", "on": {"id": "password"}, "label": "Word"},
        {"do": "tap", "on": "Check"},
    ]
    flow = harness.flow_file(tmp_path / "flows", *steps)
    lab.start_worker("ash", lab.pool, "--browsers=1", SHOP_TOKEN=TOKEN)
    given = (flow, f"--csv={tmp_path / 'in.csv'}", f"--device={virtual('orders')}", lab.pool)
    job = lab.command("submit", *given, "--wait", "--json", f"--out={tmp_path / 'run'}").json
    assert job["exit_status"] == 1 and "bad password •" in job["result"]["findings"][0]["error"]
    assert TOKEN in [line.get("text") for line in harness.Explored(tmp_path / "run").journal]
    kept = [*lab.folder.glob("temporal.db*"), *(lab.store / "jobs" / job["id"]).rglob("*")]
    held = [p.read_bytes() for p in kept if p.is_file() and "phone.jsonl" not in p.name]
    assert any(b"bad password" in each for each in held)
    assert not any(secret.encode() in each for each in held for secret in (PASSWORD, TOKEN))
    assert not harness.files_holding(tmp_path / "run", PASSWORD, TOKEN)

    other = lab.command("submit", *given, "--wait", TAPWALK_KEY="another key " * 4)
    assert other.returncode == 2 and "TAPWALK_KEY is not the one" in other.stdout


@pytest.mark.parametrize(
    ("arguments", "variables", "status", "message"),
    [
        (["submit", virtual("orders")], {"TAPWALK_KEY": ""}, 2, "Set TAPWALK_KEY"),
        (["submit", "virtual:demo", "http://a:b@127.0.0.1/"], {}, 2, "a name or a password"),
        (["submit", "org.example", "--device=R5CT"], {}, 2, "a pool of its own"),
        (["submit", "virtual:demo", "--secrets=s.env"], {}, 2, "Secrets are never sent"),
        (["submit", "virtual:demo"], {"TAPWALK_STORE": "/dev/null/x"}, 3, "Cannot use /dev/null/x"),
        (["status", "j00000000"], {}, 2, "has no job j00000000"),
        (["status", "--server=localhost"], {}, 2, "HOST:PORT"),
        (["worker"], {}, 2, "Say what this host offers"),
    ],
)
def test_a_wrong_command_queues_nothing(running, arguments, variables, status, message):
    before = set(running.store.glob("jobs/*"))
    refused = running.command(*arguments, **variables)
    assert refused.returncode == status and message in refused.stderr
    assert set(running.store.glob("jobs/*")) == before
