"""Flows while exploring: logins, the flow of each finding, and goto."""

import pytest

from tapwalk import api
from tests import harness
from tests.apps.members import PASSWORD
from tests.harness import files_holding, flow_file, tapwalk

REPLAY = "findings.replay=true"


def login(folder, monkeypatch, password=PASSWORD, button="Let me in", first="Email"):
    monkeypatch.setenv("PASSWORD", password)
    steps = [
        {"do": "launch"},
        {"do": "type", "on": first, "value": "ann@example.com"},
        {"do": "type", "on": "Password", "env": "PASSWORD"},
        {"do": "tap", "on": {"id": button.lower().replace(" ", "_")}},
    ]
    return f"explore.before='{flow_file(folder, *steps, name='login.toml', timeout_seconds=0.1)}'"


def replays(run, app, finding):
    """Whether its flow brings it about on a phone that has never run the app."""
    flow, out = run.folder / "findings" / f"{finding.id}.toml", run.folder.parent / finding.id
    report = api.play(flow, device=f"virtual:{harness.app_path(app)}", out=out)
    return finding.id in [found.id for found in report.findings]


def test_a_login_is_played_whenever_it_is_needed(explore, tmp_path, monkeypatch):
    run = explore("members", login(tmp_path, monkeypatch), REPLAY)
    assert {"yearly", "profile", "forgot", "help"} <= run.visited
    assert set(run.effects) == {"signed-in"} and len(run.effects) >= 2
    assert not files_holding(run.folder, PASSWORD)
    assert run.report.actions == len(run.inputs) and not run.report.unmet
    (finding,) = run.report.findings
    assert finding.reproduced and replays(run, "members", finding)


@pytest.mark.parametrize("password", ["silent", "told", "hinted"])
def test_two_failed_logins_stop_the_run_across_resumes(explore, tmp_path, monkeypatch, password):
    run = explore("members", login(tmp_path, monkeypatch, password), "explore.max_actions=4")
    assert run.effects == ["refused"]
    for _ in range(1 + (password == "silent")):
        report = api.resume(run.folder)
        assert (run.effects, report.exit_status) == (["refused"] * 2, 1)
        assert "no account is locked" in report.run.why
    if password == "silent":
        monkeypatch.setenv("PASSWORD", PASSWORD)
        api.resume(run.folder, change=lambda s: s.with_assignments(["flows.failed_logins=3"]))
        assert "yearly" in run.visited and not run.report.unmet


@pytest.mark.parametrize(
    ("change", "trouble"), [({"first": "User"}, "never ran"), ({"button": "Enter"}, "kept failing")]
)
def test_a_flow_that_never_ran_or_kept_failing_exits_1(
    explore, tmp_path, monkeypatch, change, trouble
):
    report = explore("members", login(tmp_path, monkeypatch, **change)).report
    assert (report.run.outcome, report.exit_status) == ("complete", 1)
    assert trouble in report.unmet[0] and trouble in (report.folder / "checklist.md").read_text()


def test_a_literal_password_is_kept_out_of_a_findings_flow(explore, tmp_path):
    fields = {"Email": "ann@example.com", "Password": PASSWORD}
    steps = [{"do": "type", "on": name, "value": value} for name, value in fields.items()]
    flow = flow_file(tmp_path, *steps, {"do": "tap", "on": "Let me in"})
    run = explore("members", f"explore.before='{flow}'", REPLAY)
    assert run.report.findings[0].reproduced and not files_holding(run.folder, PASSWORD)


@pytest.fixture(scope="module")
def stateful(tmp_path_factory):
    return harness.explore(tmp_path_factory.mktemp("state") / "run", "stateful", REPLAY)


@pytest.mark.parametrize(
    ("error", "how", "steps"),
    [
        ("camera", "shortest route", ["Begin", "Tools", "Scan"]),
        ("turbo", "switches", ["Begin", "Options", "Turbo", "Tools", "Export"]),
        ("staged", "longer history", ["Stage", "Preview", "Render"]),
    ],
)
def test_a_crash_that_needs_an_earlier_step_replays_on_a_fresh_phone(stateful, error, how, steps):
    (finding,) = (found for found in stateful.report.findings if found.error.endswith(error))
    labels = [step.split('"')[1] for step in finding.steps if '"' in step]
    assert labels[-len(steps) :] == steps and (how == "longer history" or labels == steps)
    assert (finding.reproduced, len(finding.actions)) == (True, 1) and how in finding.replay
    assert replays(stateful, "stateful", finding)


@pytest.mark.parametrize(("app", "count"), [("crashing", 5), ("first_time", 1)])
def test_every_crash_replays_from_its_flow(explore, app, count):
    run = explore(app, REPLAY)
    assert {(found.reproduced, found.on_fresh_data) for found in run.report.findings} == {(1, 1)}
    assert sum(len(found.actions) for found in run.report.findings) == count
    assert all(replays(run, app, found) for found in run.report.findings)


@pytest.mark.parametrize("may_clear", [False, True])
def test_a_users_own_phone_is_cleared_for_replays_only_on_request(tmp_path, may_clear):
    setting = f"findings.clear_data={str(may_clear).lower()}"
    with harness.attached(tmp_path, "first_time", REPLAY, setting) as phone:
        (finding,) = api.explore(
            phone.package, out=tmp_path / "run", settings=phone.settings
        ).findings
    is_cleared = any(line.get("cleared") for line in harness.Explored(tmp_path).journal)
    assert (finding.reproduced, is_cleared) == (may_clear, may_clear)


def test_replays_keep_to_their_bound_and_to_the_guard(explore):
    run = explore("first_time", REPLAY, "findings.replay_actions=2")
    assert sum(sent.purpose == "check" for sent in run.actions) == 2
    assert "findings.replay_actions" in run.report.findings[0].replay

    stopped = explore("first_time", REPLAY, "explore.max_actions=4")
    assert "budget" in stopped.report.findings[0].replay and len(stopped.inputs) == 4
    rule = 'guard.deny=[{text = "Import"}]'
    report = api.resume(stopped.folder, change=lambda stored: stored.with_assignments([rule]))
    assert "guarded" in report.findings[0].replay and stopped.touched().count("Import") == 1


def test_goto_takes_a_phone_to_a_screen_or_writes_the_flow(stateful, tmp_path):
    with harness.attached(tmp_path, "stateful") as phone:
        result = tapwalk(
            "goto", stateful.folder, "preview", "--device", phone.serial, *phone.options
        )
    assert (result.returncode, harness.Explored(tmp_path).journal[-1]["to"]) == (0, "preview")
    written = tapwalk("goto", stateful.folder, "Tools", "--write", "-").stdout
    assert 'do = "expect"' in written and "id/tools" in written
    unknown = tapwalk("goto", stateful.folder, "Opitons")
    assert unknown.returncode == 2 and 'Did you mean "Options"?' in unknown.stderr


@pytest.mark.parametrize(("password", "refusals"), [("right-one", 0), ("wrong-one", 2)])
def test_a_login_in_two_pages_is_judged_by_its_last(
    explore, tmp_path, monkeypatch, password, refusals
):
    monkeypatch.setenv("PASSWORD", password)
    flow = flow_file(
        tmp_path,
        {"do": "type", "on": "Email", "value": "ann@example.com"},
        {"do": "tap", "on": "Next"},
        {"do": "type", "on": "Password", "env": "PASSWORD"},
        {"do": "tap", "on": "Go"},
        timeout_seconds=0.1,
    )
    run = explore("two_pages", f"explore.before='{flow}'")
    assert (run.effects, run.report.exit_status) == (["refused"] * refusals, bool(refusals))
