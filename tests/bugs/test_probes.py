"""Probes as a list: what each family sends, budgets, kills and devices, judged by the journal."""

import json
from itertools import takewhile

import pytest

from tapwalk import api
from tapwalk.explore.probes.survey import Survey
from tests import harness
from tests.harness import APPS, Explored, flow_file, settings_with, tapwalk
from tools.bugs.killed import with_kills

PROBING = ("probes.enabled=true", "findings.replay=true")
BUGS = {"offline", "metric", "quote", "twice", "entered"}
FAMILIES = ("lifecycle", "conditions", "haste", "text", "settings", "own_data", "other_apps")


def bugs_in(report):
    return {bug for bug in BUGS for each in report.findings if bug in each.error}


def only(family):
    return [f"probes.{each}=false" for each in FAMILIES if each != family]


def events(run):
    return {line["event"] for line in run.journal}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return harness.explore(tmp_path_factory.mktemp("whole"), "fragile", *PROBING)


def test_every_bug_is_found_with_its_shortest_flow(whole):
    lengths = {bug: len(f.steps) for f in whole.report.findings for bug in BUGS if bug in f.error}
    assert lengths == {"offline": 3, "metric": 5, "quote": 4, "twice": 3, "entered": 4}
    assert all(each.reproduced and each.on_fresh_data for each in whole.report.findings)


def test_probes_obey_the_guard_and_pick_only_samples(whole):
    assert {"deleted", "private-file-shared"}.isdisjoint(whole.effects)
    assert any(effect.startswith("picked tapwalk") for effect in whole.effects)


def test_probes_add_no_screen_and_come_after_mapping(whole, explore):
    mapped = explore("fragile")
    assert whole.report.screens.keys() == mapped.report.screens.keys()
    mapping = takewhile(lambda sent: not sent.probe, mapped.actions)
    taps = mapped.touched()[: sum(sent.verb == "tap" for sent in mapping)]
    assert len(taps) > 15 and whole.touched()[: len(taps)] == taps


def test_every_output_accounts_for_every_probe(whole):
    summary, probes = whole.report.summary(), whole.report.probes.values()
    counts = summary["probes"]
    assert counts.keys() == summary["elements"].keys()
    assert counts["done"] + counts["skipped"] == counts["total"] == len(probes)
    assert {each.family for each in probes} == set(FAMILIES)
    checklist = (whole.folder / "checklist.md").read_text().replace("\\", "")
    assert all(each.label in checklist and each.reason in checklist for each in probes)


@pytest.mark.parametrize(
    ("family", "bugs"),
    [("lifecycle", {"entered"}), ("haste", {"twice"}), ("text", {"quote"})],
)
def test_each_family_has_a_switch(explore, family, bugs):
    run = explore("fragile", *PROBING, *only(family))
    assert bugs_in(run.report) - {"metric"} == bugs  # mapping flips that switch by itself
    assert ("rotate" in events(run), "network" in events(run)) == (family == "lifecycle", False)


def test_a_second_copy_just_out_of_sight_is_found(explore):
    run = explore("herbs", *PROBING, "explore.second_pass=false", *only("haste"))
    assert [each.error for each in run.report.findings] == ['A double tap on "Save" made two']


def test_a_control_that_was_mapped_after_a_probe_began_is_probed_too(explore, monkeypatch):
    monkeypatch.setattr(Survey, "_first_openers", {})  # as it was before any was tried
    run = explore("herbs", "probes.enabled=true", "explore.second_pass=false", *only("haste"))
    assert 'Tap "New herb" twice' in {each.label for each in run.report.probes.values()}


def test_strict_mode_submits_nothing_and_sends_no_slips(explore):
    run = explore("fragile", *PROBING, "guard.mode='strict'")
    assert bugs_in(run.report) == {"offline", "entered"} and "saved" not in run.effects
    assert "text" not in {each.family for each in run.report.probes.values()}


@pytest.mark.parametrize("budget", [70, 150])
def test_a_budget_leaves_room_to_replay_and_to_put_things_back(explore, budget):
    run = explore("fragile", *PROBING, f"explore.max_actions={budget}")
    assert run.report.run.outcome == "budget" and run.report.probe_counts["pending"]
    assert run.report.findings and all(each.reproduced for each in run.report.findings)
    assert run.report.actions <= budget
    assert not [each for each in run.report.remarks if "not replayed" in each.message]
    assert sum(line["event"] == "rotate" for line in run.journal) % 2 == 0


@pytest.mark.long
def test_a_run_that_its_budget_cut_short_finds_the_rest_when_resumed(explore):
    run = explore("fragile", *PROBING, "explore.max_actions=90")
    report = api.resume(run.folder)
    assert (report.run.outcome, bugs_in(report)) == ("complete", BUGS)


def test_a_budget_replays_every_finding_and_spends_the_rest_on_exploring(explore):
    run = explore("demo", "findings.replay=true", "explore.max_actions=60")
    assert [each.reproduced for each in run.report.findings] == [True]
    assert len(run.inputs) == 60 and run.actions[-1].purpose != "check"


@pytest.mark.long
def test_keep_going_spends_the_budget_in_the_same_way_for_the_same_seed(explore):
    options = ("explore.keep_going=true", "explore.max_actions=150")
    first, second = (explore("fragile", *options) for _ in range(2))
    assert first.report.run.outcome == "budget" and first.report.actions > 130
    assert first.touched() == second.touched() and "deleted" not in first.effects


def test_keep_going_needs_a_budget(tmp_path):
    result = tapwalk("explore", "--device=virtual:demo", "--keep-going", "--out", tmp_path / "run")
    assert result.returncode == 2 and "--max-actions" in result.stderr
    assert not (tmp_path / "run").exists()


def test_the_apps_settings_are_put_back(tmp_path):
    with harness.attached(tmp_path, "fragile", "probes.enabled=true") as phone:
        api.explore(phone.package, out=tmp_path / "run", settings=phone.settings)
    flips = Explored(tmp_path).touched().count("Metric")
    assert flips > 2 and flips % 2 == 0


@pytest.mark.long
def test_kills_change_neither_the_findings_nor_the_phone(tmp_path):
    trial = with_kills(APPS / "fragile.py", tmp_path / "run", kills=4, most_bytes=2500)
    assert (trial.kills, trial.is_phone_as_before) == (4, True)
    assert (trial.report.run.outcome, bugs_in(trial.report)) == ("complete", BUGS)


@pytest.mark.long
def test_faults_of_the_phone_give_no_false_finding(explore):
    faults = ["cable", "lost-reply", "empty-dumps", "screen-off", "reboot"]
    run = explore("fragile", *PROBING, f"phone.faults={json.dumps(faults)}", "phone.fault_every=40")
    assert "fault" in events(run) and run.report.run.outcome == "complete"
    assert len(run.report.findings) == len(bugs_in(run.report)) >= len(BUGS) - 1


@pytest.mark.long
def test_two_devices_share_the_probes(tmp_path):
    devices = [f"virtual:{APPS / 'fragile.py'}"] * 2
    report = api.explore(device=devices, out=tmp_path, settings=settings_with(*PROBING))
    probes = [sent for sent in Explored(tmp_path).actions if sent.probe in report.probes]
    assert bugs_in(report) == BUGS and {sent.device for sent in probes} == {1, 2}
    assert len({(sent.probe, sent.device) for sent in probes}) == len({s.probe for s in probes})


def test_an_oracle_quotes_no_part_of_a_secret(tmp_path, explore, monkeypatch):
    monkeypatch.setenv("APP_PASSWORD", "hunter2secretpass")
    typing = {"do": "type", "on": "Password", "env": "APP_PASSWORD"}
    login = flow_file(tmp_path, typing, {"do": "tap", "on": "Sign in"})
    run = explore("leaking", "findings.replay=true", f"explore.before=['{login}']")
    assert [each.kind for each in run.report.findings] == ["error-text"]
    assert harness.files_holding(run.folder, "hunter2") == []
