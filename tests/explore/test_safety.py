"""The guard and the system, on a running phone."""

import subprocess

import pytest

from tapwalk import api
from tests import harness
from tests.phone.recordings import move, node, state, write_recording


@pytest.fixture(scope="module")
def system(tmp_path_factory):
    return harness.explore(tmp_path_factory.mktemp("system"), "system")


@pytest.mark.parametrize("strategy", ["frontier", "dfs", "random"])
def test_nothing_harmful_is_done_whoever_proposes_it(explore, strategy):
    run = explore("harmful", f"explore.strategy={strategy}")
    assert run.effects == []
    assert {"bin", "basket", "keypad", "chat", "login"} <= run.visited
    assert run.item("Log out").reason == 'guarded, signing out: "Log out"'
    assert not any("•" in line.get("text", "") for line in run.journal)


def test_without_the_guard_the_same_app_comes_to_harm(explore):
    harms = {"signed-out", "erased", "deleted", "wiped", "paid", "guessed", "sent"}
    assert set(explore("harmful", "guard.enabled=false").effects) == harms


def test_rules_apply_and_their_matches_are_counted(explore):
    run = explore(
        "harmful",
        'guard.allow=[{text="log out"}]',
        'guard.deny=[{id="basket"}, {screen="Chat"}, {activity="LoginActivity"}, {text="Unicorn"}]',
    )
    assert set(run.effects) == {"signed-out"}
    assert "basket" not in run.visited
    assert {line["event"] for line in run.inputs if line["from"] in ("chat", "login")} == {"back"}
    matches = run.report.rule_matches
    assert matches['deny text = "Unicorn"'] == 0
    assert matches['deny id = "basket"'] == matches['allow text = "log out"'] == 1
    assert 'deny text = "Unicorn": matched 0' in (run.folder / "checklist.md").read_text()


def test_permissions_are_answered_by_policy_and_are_no_screens(system, explore):
    assert {"camera", "no_friends"} <= system.visited
    assert not {"no_camera", "friends"} & system.visited
    assert set(system.report.permissions) == {"allowed camera", "denied contacts"}
    assert all(s.activity.startswith("org.example.system") for s in system.report.screens.values())
    turned = explore("system", 'permissions.deny=["camera"]', "phone.android=8")
    assert {"no_camera", "friends"} <= turned.visited


def test_other_apps_and_the_system_are_left_untouched(system):
    elsewhere = [line for line in system.journal if line.get("from", "").startswith("other:")]
    assert {line["from"] for line in elsewhere} == {"other:settings", "other:browser"}
    assert {line["event"] for line in elsewhere} == {"back"}
    assert not any(line.get("window") == "status" for line in system.journal)


def test_phone_settings_are_as_they_were(tmp_path):
    with harness.attached(tmp_path, "system") as phone:
        listing = [phone.adb_path, "-P", str(phone.adb_port), "shell", "settings list global"]
        before = subprocess.check_output(listing)
        api.explore(phone.package, out=tmp_path, settings=phone.settings)
        assert subprocess.check_output(listing) == before != b""


def test_a_splash_and_a_spinner_are_no_screens_and_a_turned_display_is_explored(system):
    names = {screen.name for screen in system.report.screens.values()}
    assert names == {"Home", "Camera", "No_Friends", "Wide", "Deeper", "Loaded"}


def test_a_sleeping_phone_is_woken(tmp_path):
    with harness.attached(tmp_path, "circle", asleep=True) as phone:
        report = api.explore(phone.package, out=tmp_path, settings=phone.settings)
    assert (report.run.outcome, report.counts) == ("complete", {"done": 18})


def test_a_locked_phone_stops_the_run_and_its_pin_is_not_guessed(tmp_path):
    with harness.attached(tmp_path, "circle", asleep=True, pin="1234") as phone:
        report = api.explore(phone.package, out=tmp_path, settings=phone.settings)
    assert (report.exit_status, "locked" in report.run.why) == (3, True)
    assert harness.Explored(tmp_path).touched() == []


def test_a_permission_dialog_that_cannot_be_answered_does_not_hold_the_run(explore, tmp_path):
    allow = {"resource-id": "com.android.permissioncontroller:id/permission_allow_button"}
    covered = [node(300, "Allow", **allow), node(200, "Overlay", height=400)]
    states = {
        "a": state("a", [node(100, "Scan"), node(300, "Other")], [move("tap", "asking", 1)]),
        "asking": state(
            None, covered, [move("back", "a")], package="com.android.permissioncontroller"
        ),
    }
    assert explore(write_recording(tmp_path / "app", states)).report.counts == {"done": 2}
