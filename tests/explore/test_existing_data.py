"""What a run leaves of its owner's data, by the phone's journal."""

import re

import pytest

from tapwalk import api
from tests import harness
from tests.apps.jotter import NOTES
from tests.apps.owned import SEEDED

PROBES = ["probes.enabled=true", "probes.conditions=false", "probes.lifecycle=false"]


def last(run, name):
    return next((e for e in reversed(run.effects) if e.startswith(f"{name}=")), None)


def assert_nothing_is_lost(run):
    assert last(run, "places") in (None, f"places={sorted(SEEDED.items())}")
    assert last(run, "name") in (None, "name=Grace")
    assert run.touched().count("Sync") % 2 == 0
    assert not [each for each in run.effects if each.startswith("harm")]


@pytest.fixture(scope="module")
def probed(tmp_path_factory):
    return harness.explore(tmp_path_factory.mktemp("owned"), "owned", *PROBES)


def test_what_probes_change_is_put_back_and_listed(probed):
    assert_nothing_is_lost(probed)
    assert "erased" not in probed.effects
    assert any("Tapwalk" in each for each in probed.effects if each.startswith("name="))
    data = probed.report.summary()["data"]
    changed = {(each["label"], each["before"]) for each in data["changed"]}
    assert changed >= {("Nickname", "Grace"), ("Sync", "on")} and data["not_put_back"] == []
    assert '"Nickname" of Grace held "Grace"' in (probed.folder / "checklist.md").read_text()


def test_a_listed_thing_keeps_its_name_all_the_time(probed):
    saved = [each for each in probed.effects if each.startswith("places=")]
    assert len(saved) > 3 and all("'Ada'" in each and "'Alan'" in each for each in saved)


def test_a_bin_is_known_by_its_picture_and_a_language_by_its_name(probed):
    reasons = {item.reason for item in probed.report.items.values()}
    assert "guarded, deleting: the icon of a bin" in reasons
    assert 'guarded, changing the language: "System default"' in reasons
    assert probed.report.summary()["unread_languages"] == ["Welsh"]


@pytest.mark.parametrize("strategy", ["frontier", "random"])
def test_mapping_saves_no_change(explore, strategy):
    run = explore("owned", f"explore.strategy={strategy}")
    assert_nothing_is_lost(run)
    assert run.touched().count("Sync") and not any("Tapwalk" in each for each in run.effects)
    assert run.item("Nickname", "type").status == "done"


@pytest.mark.parametrize("budget", [45, 170])
def test_a_budget_leaves_room_to_put_data_back(explore, budget):
    run = explore("owned", *PROBES, f"explore.max_actions={budget}")
    assert run.report.run.outcome == "budget" and run.report.data.changed
    assert_nothing_is_lost(run)


def test_a_run_that_is_stopped_says_what_is_changed_and_puts_it_back_when_resumed(tmp_path):
    run = harness.Explored(tmp_path)
    (tmp_path / "phone.jsonl").touch()

    def stop_once_changed(progress):
        if "Tapwalk" in (last(run, "name") or ""):
            watcher.stop.set()

    watcher = api.Watcher(stop_once_changed)
    with harness.attached(tmp_path, "owned", *PROBES, "probes.haste=false") as phone:
        report = api.explore(phone.package, out=tmp_path, settings=phone.settings, watcher=watcher)
        assert "Grace" in [each.before for each in report.data.not_put_back]
        assert api.resume(tmp_path).data.not_put_back == []
    assert_nothing_is_lost(run)


def test_a_form_that_saves_when_left_is_put_back_and_a_lost_tick_is_admitted(explore):
    run = explore("jotter", "probes.enabled=true", "probes.conditions=false")
    assert last(run, "notes") == f"notes={NOTES}" and any("Tapwalk" in e for e in run.effects)
    assert run.effects.count("ticked") == 1
    assert [(each.label, each.before) for each in run.report.data.not_put_back] == [
        ("Sweep", "off")
    ]


def test_disposable_mode_deletes_last_and_never_locks_the_run_out(explore):
    run = explore("owned", *PROBES, "probes.text=false", "guard.mode='disposable'")
    assert {each for each in run.effects if each.startswith("harm")} == {"harm: deleted"}
    first = min(map(run.effects.index, ("erased", "harm: deleted")))
    # The way from one deleting control to the next may pass Save, but nothing new is written.
    before, after = (
        set(re.findall(r"Tapwalk \w+", " ".join(effects)))
        for effects in (run.effects[:first], run.effects[first:])
    )
    assert before and after <= before
    assert (run.report.run.outcome, run.report.counts["pending"]) == ("complete", 0)


def test_a_denied_screen_is_entered_once(explore):
    run = explore("owned", *PROBES, "probes.text=false", 'guard.deny=[{screen="Profile"}]')
    assert sum(line.get("to") == "profile" for line in run.journal) == 1
