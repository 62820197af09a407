"""The three roles of a flow in exploring: a login, a handler and a set-up."""

import pytest

from tapwalk import api
from tapwalk.daemon.intake import job_for
from tapwalk.daemon.jobs import JobRequest
from tests import harness
from tests.apps import lodge, members
from tests.harness import files_holding, flow_file, tapwalk

REPLAY = "findings.replay=true"
QUICK = {"timeout_seconds": 0.1}


def tap(label):
    return {"do": "tap", "on": label}


def given(role, folder, *steps, **top):
    return f"explore.{role}='{flow_file(folder, *steps, name=f'{role}.toml', **QUICK, **top)}'"


def errors(run):
    return {finding.error.rpartition(" ")[2]: finding for finding in run.report.findings}


def crashes_a_fresh_phone(run, app, finding):
    flow, out = run.folder / "findings" / f"{finding.id}.toml", run.folder.parent / finding.id
    settings = harness.settings_with("flows.optional_timeout_s=0")
    api.play(flow, device=f"virtual:{harness.app_path(app)}", out=out, settings=settings)
    return "crash" in harness.Explored(out).visited


@pytest.mark.long
def test_a_handler_closes_its_popup_in_mapping_probes_and_replays(explore, tmp_path):
    families = ("conditions", "haste", "text", "settings", "own_data", "other_apps")
    probes = ["probes.enabled=true", *(f"probes.{name}=false" for name in families)]
    limits = ["flows.failed_logins=1", "care.logins_per_hour=1"]
    run = explore("nagging", given("handlers", tmp_path, tap("Not now")), REPLAY, *probes, *limits)
    report = run.report
    assert "old" in run.visited and set(run.effects) == {"declined"}
    assert "Offer" not in report.screen_names.values() and not report.unmet
    assert run.touched().count("Deals") < 8 and report.actions == len(run.inputs)
    assert report.summary()["handlers"][0]["played"] == len(run.effects)
    assert {probe.status for probe in report.probes.values()} == {"done"}
    total = errors(run)["total"]
    assert total.reproduced and crashes_a_fresh_phone(run, "nagging", total)
    assert tapwalk("goto", run.folder, "Old orders").returncode == 0


@pytest.mark.parametrize("steps", [[tap("Later")], [tap("Later"), tap("Missing")]])
def test_a_handler_that_does_not_work_is_given_up(explore, tmp_path, steps):
    run = explore("nagging", given("handlers", tmp_path, *steps), "explore.second_pass=false")
    assert run.report.run.outcome == "complete" and {"told", "declined"} == set(run.effects)
    assert run.touched().count("Later") == 3 * 3  # on each offer, twice by it and once by the run
    assert run.report.summary()["handlers"][0]["trouble"]


def test_a_handler_need_not_run_but_a_login_must(explore, tmp_path, caplog):
    assert not explore("members", given("handlers", tmp_path, tap("Not now"))).report.unmet
    assert "first screen" not in caplog.text
    (unmet,) = explore("members", given("before", tmp_path, tap("Let me inn"))).report.unmet
    assert "never ran" in unmet and "--handler" in unmet
    assert '"Let me inn" shows' in caplog.text and 'Nearest: "Let me in"' in caplog.text


def test_a_login_can_lie_in_a_subflow_and_use_variables(tmp_path, monkeypatch):
    monkeypatch.setenv("PASSWORD", members.PASSWORD)
    inner = [
        {"do": "launch"},
        {"do": "type", "on": "${FIELD}", "value": "${WHO}"},
        {"do": "type", "on": "Password", "value": "${KEY}"},
        tap("Let me in"),
    ]
    flow_file(tmp_path, *inner, name="inner.toml")
    step = {"do": "run", "flow": "inner.toml", "with": {"FIELD": "Email"}}
    flow = flow_file(tmp_path, step, variables={"WHO": "nobody", "KEY": {"env": "PASSWORD"}})
    run, device = harness.Explored(tmp_path / "run"), f"virtual:{harness.app_path('members')}"
    options = ["--var=WHO=ann@example.com", "--set=probes.enabled=false", f"--out={run.folder}"]
    tapwalk("explore", f"--device={device}", f"--before={flow}", *options)
    assert "yearly" in run.visited and set(run.effects) == {"signed-in"} and not run.report.unmet
    assert not files_holding(run.folder, members.PASSWORD)
    assert crashes_a_fresh_phone(run, "members", errors(run)["sum"])
    assert "Let me in" in [m.node.label for m in api.read_states(run.report)[0].moves.values()]


@pytest.fixture
def way_in(tmp_path, monkeypatch):
    monkeypatch.setenv("KEY", lodge.PASSWORD)
    gate = [tap("Join"), {"do": "type", "on": "Word", "value": "${WORD}"}, tap("Knock")]
    door = [{"do": "type", "on": "Password", "env": "KEY"}, tap("Let me in")]
    steps = [
        {"do": "launch"},
        {"do": "run", "with": {"WORD": lodge.WORD}, "then": gate},
        {"do": "if", "on": "Password", "then": door},
        {"do": "expect", "on": "Lamp"},
    ]
    return given("setup", tmp_path, *steps)


@pytest.mark.long
def test_the_screens_of_a_set_up_are_explored_and_their_findings_replay(explore, way_in):
    run = explore("lodge", way_in, REPLAY)
    report = run.report
    assert run.touched()[:3] == ["Join", "Knock", "Let me in"]
    assert {"attic", "desk"} <= run.visited and set(run.effects) == {"entered"}
    assert {"Gate", "Door", "Hall"} <= set(report.screen_names.values()) and not report.unmet
    assert report.actions == len(run.inputs) and not files_holding(run.folder, lodge.PASSWORD)
    assert {name: found.reproduced for name, found in errors(run).items()} == {"bell": 1, "lamp": 1}
    assert crashes_a_fresh_phone(run, "lodge", errors(run)["lamp"])
    assert tapwalk("goto", run.folder, "Attic").returncode == 0


def test_a_guarded_step_is_played_once_even_across_a_resume(explore, tmp_path):
    setup = given("setup", tmp_path, tap("Desk"), tap("Pay now"))
    run = explore("lodge", setup, "explore.max_actions=5")
    assert api.resume(run.folder).run.outcome == "complete"
    assert run.effects == ["paid"] and not run.report.unmet


def test_a_finding_that_needs_what_the_set_up_stored_replays(explore, tmp_path):
    run = explore("lodge", given("setup", tmp_path, tap("Desk"), tap("Pay now")), REPLAY)
    stamp = errors(run)["stamp"]
    assert stamp.on_fresh_data and crashes_a_fresh_phone(run, "lodge", stamp)


def test_a_set_up_that_fails_stops_the_run_until_it_is_mended(explore, tmp_path):
    run = explore("lodge", given("setup", tmp_path, tap("Desk"), tap("Pay later")))
    assert run.report.exit_status == 1 and "step 2" in run.report.unmet[0]
    assert run.touched() == ["Desk"]
    given("setup", tmp_path, tap("Desk"), tap("Pay now"))
    assert not api.resume(run.folder).unmet and run.effects == ["paid"]


def test_a_set_up_that_the_budget_cuts_short_is_not_a_pass(explore, way_in):
    assert explore("lodge", way_in, "explore.max_actions=4").report.exit_status == 1


def test_a_set_up_waits_for_the_login(explore, tmp_path, monkeypatch):
    monkeypatch.setenv("PASSWORD", members.PASSWORD)
    email = {"do": "type", "on": "Email", "value": "ann@example.com"}
    password = {"do": "type", "on": "Password", "env": "PASSWORD"}
    login = given("before", tmp_path, email, password, tap("Let me in"))
    setup = given("setup", tmp_path, {"do": "launch"}, tap("Reports"), tap("Yearly"))
    run = explore("members", login, setup, "explore.max_actions=14")
    assert run.touched()[:4] == ["Let me in", "Let me in", "Reports", "Yearly"]


def test_a_handler_cuts_into_a_set_up_unless_its_next_step_is_for_the_popup(explore, tmp_path):
    setup = given("setup", tmp_path, tap("Orders"), tap("Not now"), tap("Old"))
    handler = given("handlers", tmp_path, tap("Not now"))
    run = explore("nagging", setup, handler, "explore.max_actions=5")
    assert run.touched() == ["Not now", "Orders", "Not now", "Old"] and not run.report.unmet


def test_a_secret_that_has_stopped_working_is_not_tried_for_ever(explore, way_in, monkeypatch):
    run = explore("lodge", way_in, "explore.max_actions=8")
    monkeypatch.setenv("KEY", "stale-secret")
    probes = ["probes.enabled=true", "explore.max_actions=200"]
    api.resume(run.folder, change=lambda settings: settings.with_assignments(probes))
    assert run.effects[0] == "entered" and 1 <= run.touched("type").count("Password") - 1 <= 2


@pytest.mark.parametrize("role", ["handlers", "setup"])
def test_the_daemon_checks_these_flows_before_it_queues_a_job(tmp_path, role):
    flow = flow_file(tmp_path, {"do": "type", "on": "Word", "env": "NOT_SET_ANYWHERE"})
    settings = {"explore": {role: [str(flow)]}}
    request = JobRequest(run=str(tmp_path / "run"), devices=["virtual:demo"], settings=settings)
    with pytest.raises(api.InputError, match="NOT_SET_ANYWHERE"):
        job_for(request, api.default_settings())
