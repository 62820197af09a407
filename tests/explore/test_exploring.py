"""The main job, judged by the phone's journal."""

from collections import Counter

import pytest

from tapwalk import api
from tapwalk_plugins.phone.scoring import score_run
from tests import harness
from tests.phone.recordings import move, node, state, write_recording

STRATEGIES = ["frontier", "hybrid", "dfs"]


def assert_accounted_for(run):
    report = run.report
    counts = report.summary()["elements"]
    assert counts.pop("total") == sum(counts.values()) == len(report.items)
    assert all(report.reason(item) for item in report.items.values() if item.status != "done")
    assert report.actions == len(run.inputs)


@pytest.mark.parametrize("strategy", [*STRATEGIES, "random"])
def test_a_ring_of_screens_ends_with_every_control_tried(explore, strategy):
    run = explore("circle", f"explore.strategy={strategy}")
    assert (run.report.run.outcome, run.report.exit_status) == ("complete", 0)
    assert run.report.run.why == "every item on the checklist has an outcome"
    fruit = Counter(label for label in run.touched() if not label.startswith("To "))
    assert (len(fruit), set(fruit.values())) == (15, {1})
    assert len(run.report.screens) == 3
    assert_accounted_for(run)


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("app", ["a2dpvolume", "acrylicpaint", "airunlocker"])
def test_small_real_apps_run_to_the_end(explore, corpus, app, strategy):
    run = explore(corpus / "apps" / app, f"explore.strategy={strategy}", "guard.enabled=false")
    assert run.report.run.outcome == "complete"
    assert_accounted_for(run)


@pytest.mark.long
@pytest.mark.parametrize("app", ["acrylicpaint", "bitbar", "deskclock", "onelist"])
def test_frontier_finds_the_screens_of_real_apps(corpus, app):
    off = {"enabled": False}
    score = score_run(corpus / "apps" / app, {"guard": off, "probes": off}, "frontier", 0)
    assert (score.missed, score.outcome) == ([], "complete")


def test_a_spent_budget_is_accounted_for(explore):
    run = explore("demo", "explore.max_actions=60")
    assert (run.report.run.outcome, len(run.inputs)) == ("budget", 60)
    assert run.report.counts["pending"] > 0
    assert_accounted_for(run)
    assert [sent.id for sent in run.actions] == list(range(1, 61))
    assert [sent.verb for sent in run.actions] == [
        line.get("key", line["event"]) for line in run.inputs
    ]
    assert all(sent.result != "in flight" and sent.at for sent in run.actions)
    assert all(sent.label and sent.dump for sent in run.actions if sent.key and sent.node)
    log = (run.folder / "tapwalk.log").read_text()
    assert all(f" #{number} " in log for number in range(1, 61))


def test_hybrid_tries_the_most_stable_first(explore, tmp_path):
    nodes = [
        node(100),
        node(200, **{"content-desc": "Menu"}),
        node(300, "Plain"),
        node(400, "Both", **{"content-desc": "Both"}),
        node(500, **{"resource-id": "org.example.notes:id/named"}),
    ]
    app = write_recording(tmp_path / "app", {"a": state("a", nodes)})
    run = explore(app, "explore.strategy=hybrid")
    assert [line["node"] for line in run.journal if line["event"] == "tap"] == [5, 4, 3, 2, 1]


def test_dfs_stops_at_depth_ten_unless_told_otherwise(explore):
    run = explore("corridor", "explore.strategy=dfs")
    assert "room_l" in run.visited and "room_m" not in run.visited
    assert "deeper than 10" in run.item("Leave room_l").reason
    assert "room_n" in explore("corridor", "explore.strategy=dfs", "explore.max_depth=20").visited
    assert explore("corridor", "explore.max_depth=1").visited == {"room_a", "room_b", "room_c"}


def test_the_fallback_is_forced_and_nothing_is_tapped_twice(explore):
    run = explore("sluggish", "settle.min_quiet_ms=500", "settle.max_quiet_ms=500")
    assert run.effects == ["lap"]
    assert run.report.clicks.fallback == 1
    assert len(run.touched()) == len(set(run.touched())) == 4
    assert run.report.screens[run.item("Export").led_to].name == "Exported"


def test_three_backs_then_a_launch_get_out_of_another_app(explore, tmp_path):
    states = {
        "a": state("a", [node(100, "Web"), node(300, "Other")], [move("tap", "web", 1)]),
        "web": state(None, [node(100, "Link")], [move("back", "web")], package="org.browser"),
    }
    run = explore(write_recording(tmp_path / "app", states))
    events = [line["event"] for line in run.journal]
    assert events == ["launch", "tap", "back", "back", "back", "launch", "tap"]
    assert (run.item("Web").led_to, run.item("Other").status) == ("org.browser", "done")


def test_back_is_not_pressed_when_the_screen_did_not_change(explore, tmp_path):
    app = write_recording(tmp_path / "app", {"a": state("a", [node(100, "A"), node(300, "B")])})
    assert [line["event"] for line in explore(app).journal] == ["launch", "tap", "tap"]


def test_an_edge_whose_outcome_varies_is_marked(explore, tmp_path):
    door = [node(100, "Door")]
    rooms = [node(top, label) for top, label in [(100, "Out"), (300, "Again"), (500, "Away")]]
    states = {
        "first": state("hall", door, [move("tap", "room", 1)]),
        "room": state("room", rooms, [move("tap", "later", number) for number in (1, 2, 3)]),
        "later": state("hall", door, [move("tap", "cellar", 1)]),
        "cellar": state("cellar", [node(100, "Coal")]),
    }
    run = explore(write_recording(tmp_path / "app", states))
    doors = [step for step in run.report.transitions if step.label == "Door"]
    assert [step.varies for step in doors] == [True, True]
    assert run.report.counts == {"done": 5}


def test_the_same_seed_gives_the_same_run(explore):
    def inputs(seed):
        run = explore(
            "lists", "explore.strategy=random", f"explore.seed={seed}", "explore.max_actions=40"
        )
        return [(line["event"], line.get("x"), line.get("y")) for line in run.inputs]

    assert inputs(1) == inputs(1) != inputs(2)


@pytest.mark.parametrize("android", [7, 9, 13, 15])
def test_each_android_version_is_explored(explore, android):
    run = explore("crashing", f"phone.android={android}")
    assert run.report.devices[0].system.startswith(f"Android {android}")
    assert ("last" in run.visited, len(run.report.findings)) == (True, 4)
    assert all(
        screen.activity.startswith("org.example.crashing.")
        for screen in run.report.screens.values()
    )


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_resumed_run_repeats_nothing_and_ends_like_an_unbroken_one(tmp_path, strategy):
    with harness.attached(tmp_path, "circle", f"explore.strategy={strategy}") as phone:
        budget = phone.settings.updated({"explore": {"max_actions": 7}})
        assert api.explore(phone.package, out=tmp_path, settings=budget).run.outcome == "budget"
        report = api.resume(tmp_path)
    run = harness.Explored(tmp_path)
    assert (report.run.outcome, report.counts) == ("complete", {"done": 18})
    assert {n for label, n in Counter(run.touched()).items() if not label.startswith("To ")} == {1}
    assert report.actions == len(run.inputs)
