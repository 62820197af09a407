"""Runs that build on each other: --from, diff, and a run as a recording."""

import pytest

from tapwalk import api
from tests import harness
from tests.apps.demo_next import PLANTED
from tests.harness import flow_file, tapwalk

ONCE = "explore.second_pass=false"


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return harness.explore(
        tmp_path_factory.mktemp("demo"), "demo", ONCE, "explore.screenshots=true"
    )


def changes(old, new):
    found = api.diff(old.folder, new.folder).summary()["changes"]
    return {(change["kind"], change["subject"], change["name"]) for change in found}


def test_new_screens_come_first_and_duds_and_traps_last(explore, tmp_path, monkeypatch):
    monkeypatch.setenv("PASSWORD", "sesame-77")
    steps = [{"do": "type", "on": "Password", "env": "PASSWORD"}, {"do": "tap", "on": "Go"}]
    login = f"explore.before='{flow_file(tmp_path, *steps)}'"
    first = explore("second_night", login, ONCE)
    assert {"signed-out", "left"} <= set(first.effects)
    monkeypatch.setenv("NEXT_VERSION", "")
    second = explore("second_night", login, ONCE, f"explore.learn_from='{first.folder}'")
    order = list(dict.fromkeys(line["to"] for line in second.journal))
    assert order == ["login", "home", "hall", "cellar", "annex", "awake"]
    last = [line.get("effect") or line["to"] for line in second.journal if line["event"] == "tap"]
    assert second.effects == ["left", "signed-out"] and last.index("awake") < last.index("left")


@pytest.mark.parametrize("closes_popup", [False, True])
def test_a_trap_that_crashes_in_the_next_build_is_found(
    explore, tmp_path, monkeypatch, closes_popup
):
    flow = flow_file(tmp_path, {"do": "tap", "on": "Not now"})
    before = [f"explore.before='{flow}'"] * closes_popup
    first = explore("builds", *before)
    monkeypatch.setenv("BROKEN", "share orders")
    second = explore("builds", *before, f"explore.learn_from='{first.folder}'")
    assert [found.error.split()[-1] for found in second.report.findings] == ["orders", "share"]


@pytest.mark.long
def test_a_diff_has_the_ten_planted_changes_and_no_other(demo, explore, tmp_path):
    # With --from, which also shows that a changed app is still explored in full.
    later = explore("demo_next", ONCE, f"explore.learn_from='{demo.folder}'")
    assert changes(demo, later) == PLANTED and len(PLANTED) == 10
    assert [line["event"] for line in later.journal].count("stop") < 5  # for ways that are gone
    result = tapwalk("diff", demo.folder, later.folder, "--out", tmp_path / "diff.html")
    assert result.returncode == 1 and 'was "Done"' in result.stdout
    assert (tmp_path / "diff.html").read_text().count("<img") == 16


@pytest.mark.long
def test_another_seed_differs_in_nothing_and_a_short_run_in_nothing_gone(demo, explore):
    assert not changes(demo, explore("demo", ONCE, "explore.seed=5", "explore.strategy=random"))
    short = explore("demo", "explore.max_actions=6")
    assert {kind for kind, _, _ in changes(demo, short)} == {"not reached"}
    assert {kind for kind, subject, _ in changes(short, demo) if subject != "finding"} == {
        "newly reached"
    }
    assert not api.diff(demo.folder, short.folder).failing(["gone", "changed", "added", "findings"])


def test_a_screen_behind_a_state_that_was_not_tried_is_not_gone(explore):
    assert changes(explore("validated"), explore("validated", ONCE)) == {
        ("not reached", "screen", "Dialog: Name missing")
    }


@pytest.mark.long
def test_an_exported_run_gives_the_same_screens_and_its_crash(demo, explore, tmp_path):
    stale = tmp_path / "app" / "states" / "of-another-app.xml"
    stale.parent.mkdir(parents=True)
    for path in (stale, tmp_path / "app" / "recording.json"):
        path.touch()
    result = tapwalk("report", demo.folder, "--format=recording", "--out", tmp_path / "app")
    assert result.returncode == 0 and not stale.exists()
    assert "give --format" in tapwalk("report", demo.folder, "--out", tmp_path / "a.toml").stderr
    again, first = explore(tmp_path / "app", ONCE).report, demo.report
    assert again.screens.keys() == first.screens.keys()
    assert [finding.error for finding in again.findings] == [first.findings[0].error]
