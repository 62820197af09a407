"""What real phones do, by Android's sources and by reports, and the driver must cope with."""

import asyncio
import subprocess
import time
from contextlib import contextmanager

import pytest
from pyaxmlparser import APK

from tapwalk import api
from tapwalk.daemon.device_monitor import DeviceMonitor
from tapwalk_plugins.android.activities import declared_in
from tapwalk_plugins.android.adb import AdbServer, Link
from tests import harness
from tests.android.test_driver import REAL_APK, labelled
from tests.harness import flow_file, tapwalk

HINT = "USB debugging (Security settings)"


def adb(phone, *arguments):
    command = [phone.adb_path, "-P", str(phone.adb_port), *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=20).stdout


def opened(phone):
    return api.open_device(api.DeviceRequest(phone.serial, phone.package, phone.settings))


@contextmanager
def launched(phone):
    with opened(phone) as device:
        device.launch()
        yield device


def app_file(folder, body, options=""):
    """Write an app of one page."""
    path = folder / "app.py"
    path.write_text(
        "from tapwalk_plugins.phone.kit import *\n"
        f"app = App('org.example.one', {options})\n"
        f"app.screens['home'] = lambda ui: Page('Home', {body})\n"
    )
    return path


def test_a_samsung_with_secure_folder_is_explored(explore):
    assert explore("circle", "phone.maker=samsung").report.counts == {"done": 18}


def test_the_data_of_the_current_user_is_cleared(tmp_path):
    with harness.attached(tmp_path, "circle") as phone:
        adb(phone, "shell", "am switch-user 10")
        with launched(phone) as device:
            device.clear_data()
    assert harness.Explored(tmp_path).journal[-1].get("cleared")


def test_a_heads_up_notification_is_no_lock_and_casts_doubt_on_a_touch(tmp_path, monkeypatch):
    lasting = {"faults": ["heads-up"], "fault_every": 1, "fault_seconds": 600}
    with harness.attached(tmp_path, "circle", **lasting) as phone, opened(phone) as device:
        device.snapshot()
        device.launch()
        while harness.Explored(tmp_path).journal[-1].get("window") != "status":
            device.gesture([api.Point(900, 150)], 50)
        assert not device.snapshot().in_app  # so the app's screen is not taken for the result
        device.key("wake")
        shown = device.snapshot()
        assert (shown.in_app, shown.is_between_screens) == (True, True)
        monkeypatch.setattr("tapwalk_plugins.android.heads_up.LONGEST_WAIT_S", 0)
        shown = device.snapshot()
        assert (shown.in_app, shown.is_between_screens) == (True, False)
        assert "notification" in [window.kind for window in shown.overlays]


def test_the_open_shade_is_closed(tmp_path):
    with harness.attached(tmp_path, "circle") as phone, launched(phone) as device:
        adb(phone, "shell", "cmd statusbar expand-notifications")
        assert not device.snapshot().in_app
        device.key("wake")
        assert device.snapshot().in_app


def test_a_frozen_app_is_sent_a_key_so_that_android_reports_it(explore):
    run = explore("thinking")
    # The first release gave this freeze the same fingerprint.
    assert [(f.kind, f.id) for f in run.report.findings] == [("anr", "7e0a512a12f8")]
    assert (run.touched().count("Think"), run.effects) == (1, ["waved"])


@pytest.mark.parametrize("toolkit", ["flutter", "compose"])
def test_typed_text_reaches_the_app(tmp_path, toolkit):
    flow = flow_file(
        tmp_path,
        {"do": "launch"},
        {"do": "type", "on": {"text": "Name"}, "value": "Ann"},
        {"do": "type", "on": {"text": "Password"}, "value": "pw"},
        {"do": "tap", "on": {"text": "Send"}},
    )
    device = f"--device=virtual:{harness.app_path('sign_in')}"
    result = tapwalk(
        "play", flow, device, "--out", tmp_path / "r", f"--set=phone.toolkit={toolkit}"
    )
    assert (result.returncode, harness.Explored(tmp_path / "r").effects) == (0, ["sent Ann/pw"])


@pytest.mark.parametrize("command", ["explore", "play", "doctor"])
def test_a_phone_that_refuses_input_ends_the_command_with_the_hint(tmp_path, command):
    flow = flow_file(tmp_path, {"do": "launch"}, {"do": "tap", "on": {"text": "Send"}})
    arguments = {"play": [flow, "--out=run"], "explore": ["--out=run"], "doctor": []}[command]
    device = f"--device=virtual:{harness.app_path('sign_in')}"
    result = tapwalk(
        command, *arguments, device, "--set=phone.maker=xiaomi-restricted", cwd=tmp_path
    )
    assert result.returncode == 3
    assert HINT in " ".join((result.stdout + result.stderr).split())


def test_input_through_the_shell_is_refused_with_the_hint_too(tmp_path):
    restricted = harness.attached(tmp_path, "sign_in", maker="xiaomi-restricted")
    with restricted as phone, launched(phone) as device:
        send = labelled(device.snapshot(), "Send")
        for act in (
            lambda: device.type_text("a"),
            lambda: device.key("wake"),
            lambda: device.double_tap(send, send.bounds.center),
            lambda: device.tap_and_back(send, send.bounds.center),
        ):
            with pytest.raises(api.TapwalkError, match="Security settings"):
                act()


def test_typed_text_stays_out_of_the_phones_log_which_is_left_as_it_was(tmp_path):
    app = app_file(tmp_path, "TextField('Name'), *(Button(f'B{n}') for n in range(30))")
    with harness.attached(tmp_path, app, android=16) as phone:
        adb(phone, "shell", "setprop log.tag.UiObject V")
        with launched(phone) as device:
            name = labelled(device.snapshot(), "Name")
            device.set_text(name, "hunter2")
            device.click(name, name.bounds.center)
            device.type_text("hunter3")
            device.gesture([api.Point(540, 2000), api.Point(540, 600)], 250)
            device.snapshot()
        logged = adb(phone, "shell", "logcat -d")
        assert [word for word in ("hunter", "invisible child") if word in logged] == []
        tags = adb(phone, "shell", "getprop log.tag.UiObject; getprop log.tag.UIAutomatorStub")
        assert tags == "V\n\n"
    assert harness.Explored(tmp_path).inputs[-2]["text"] == "hunter2hunter3"


def test_a_launch_that_android_never_reports_is_not_waited_for(tmp_path):
    app = app_file(tmp_path, "Button('Go')", "reports_launch=False")
    patient = "android.launch_timeout_s=15"
    with harness.attached(tmp_path, app, patient) as phone, launched(phone) as device:
        assert device.snapshot().in_app


@pytest.mark.parametrize(("maker", "android"), [("stock", 14), ("oppo", 14), ("oppo", 16)])
def test_viewing_full_screen_does_not_stay_in_the_way(tmp_path, maker, android):
    app = app_file(tmp_path, "Button('Pause', effect('paused')), immersive=True")
    with harness.attached(tmp_path, app, maker=maker, android=android) as phone:
        api.explore(phone.package, out=tmp_path, settings=phone.settings)
        setting = adb(phone, "shell", "settings get secure immersive_mode_confirmations").strip()
    assert harness.Explored(tmp_path).effects == ["paused"]
    # Where the setting cannot be written, the button is pressed, which Android remembers.
    assert setting == ("null" if maker == "stock" else "confirmed")


def test_a_keyboard_is_known_whatever_its_name(tmp_path):
    with harness.attached(tmp_path, "sign_in", maker="xiaomi") as phone, launched(phone) as device:
        name = labelled(device.snapshot(), "Name")
        device.click(name, name.bounds.center)
        assert device.snapshot().has_keyboard


def test_a_swipe_does_not_fling_past_anything(tmp_path):
    app = app_file(tmp_path, "*(Button(f'B{n}') for n in range(70))")
    with harness.attached(tmp_path, app) as phone, launched(phone) as device:
        seen = set()
        for _ in range(10):
            seen |= {node.text for node in device.snapshot().nodes if node.clickable}
            device.gesture([api.Point(540, 1900), api.Point(540, 500)], 250)
    assert len(seen) == 70


def test_a_pager_is_still_flung_to_its_next_page(explore, tmp_path):
    app = app_file(tmp_path, "Pager(Text('One'), Button('Two', effect('two')))")
    assert explore(app).effects == ["two"]


def test_the_review_of_an_old_apps_permissions_follows_the_policy(explore, tmp_path):
    def old_app(permission):
        options = f"target_api=22, permissions=('{permission}',)"
        return app_file(tmp_path, "Button('Go', effect('went'))", options)

    assert explore(old_app("CAMERA")).effects == ["went"]
    refused = explore(old_app("READ_CONTACTS"))
    assert (refused.report.exit_status, "home" in refused.visited) == (3, True)
    assert "denied contacts" in refused.report.run.why
    assert "Continue" not in refused.touched()


@pytest.mark.parametrize("by_sight", [True, False])
def test_a_screen_on_which_every_dump_fails_does_not_stop_the_run(explore, monkeypatch, by_sight):
    monkeypatch.setattr("tapwalk_plugins.android.reader.FAILING_FOR_GOOD_S", 0.3)
    run = explore("awkward", f"vision.explore={str(by_sight).lower()}")
    assert (run.report.run.outcome, run.report.findings) == ("complete", [])
    assert set(run.effects) == {"paused", "waved", *["cheered"] * by_sight}
    reasons = [item.reason for item in run.report.items.values()]
    assert any("could not be dumped" in reason for reason in reasons) != by_sight


def test_a_reader_that_stays_blank_ends_the_run_and_is_not_the_apps_fault(
    explore, tmp_path, monkeypatch
):
    monkeypatch.setattr("tapwalk_plugins.android.reader.FAILING_FOR_GOOD_S", 0)
    app = app_file(tmp_path, "Button('Go')")
    always = "property(lambda server: True, lambda server, value: None)"
    app.write_text(
        f"{app.read_text()}from tapwalk_plugins.phone.system import phone\n"
        f"phone.AutomationServer.is_blank = {always}\n"
    )
    report = explore(app, "recovery.outage_s=1").report
    assert (report.exit_status, report.findings) == (3, [])
    assert "restart the phone" in report.run.why


def test_the_page_behind_flutters_dialog_is_not_read_by_sight(explore, tmp_path):
    app = app_file(tmp_path, "Text('Far behind'), Button('Ask', Dialog('Sure?'))")
    run = explore(app, "phone.toolkit=flutter")
    assert {item.label for item in run.report.items.values()} == {"Ask", "OK", "Dismiss"}


def test_a_network_phone_that_adb_has_forgotten_is_connected_at_a_resume(tmp_path):
    with harness.attached(tmp_path, "circle", "explore.max_actions=3") as phone:
        api.explore(phone.package, out=tmp_path, settings=phone.settings)
        adb(phone, "disconnect")
        result = tapwalk("resume", tmp_path, "--max-actions=100", "--json")
    assert (result.returncode, result.json["outcome"]) == (0, "complete")


def test_the_daemon_connects_a_forgotten_phone_only_if_a_job_wants_it(tmp_path):
    async def watch(phone):
        monitor, tables = DeviceMonitor(), {"android": {"adb_port": phone.adb_port}}
        assert (await monitor.look(tables)).phones == []
        give_up_at = time.monotonic() + 20
        while not ((seen := monitor.glance(tables, [phone.serial])) and seen.phones):
            assert time.monotonic() < give_up_at
            await asyncio.sleep(0.05)
        return seen.phones

    with harness.attached(tmp_path, "circle") as phone:
        adb(phone, "disconnect")
        assert asyncio.run(watch(phone)) == [phone.serial]


def test_the_declared_activities_are_spelled_as_snapshots_spell_them(tmp_path):
    with harness.attached(tmp_path, "awkward") as phone, launched(phone) as device:
        names = ("Home", "Last", "Live", "Player")
        assert device.info.activities == tuple(f"{phone.package}.{name}Activity" for name in names)
        assert device.snapshot().activity in device.info.activities


def test_a_resumed_run_keeps_its_activities_without_reading_the_apk_again(tmp_path, monkeypatch):
    def with_budget(actions):
        return lambda settings: settings.updated({"explore": {"max_actions": actions}})

    settings = with_budget(2)(api.default_settings())
    first = api.explore(device="virtual:demo", out=tmp_path / "run", settings=settings)
    read = []
    monkeypatch.setattr("tapwalk_plugins.android.activities.read_manifest", read.append)
    resumed = api.resume(tmp_path / "run", change=with_budget(4))

    assert resumed.actions > first.actions and not read
    assert resumed.run.activities == first.run.activities != ()


def test_the_activities_of_a_real_apk_are_read_from_the_phone(tmp_path):
    with harness.attached(tmp_path, "circle") as phone:
        link = Link(AdbServer("127.0.0.1", phone.adb_port, False), phone.serial, 10)
        adb(phone, "push", REAL_APK, "/sdcard/my app.apk")
        adb(phone, "shell", "echo no zip > /sdcard/bad.apk")
        launcher = "com.github.uiautomator.MainActivity"
        found = declared_in(link, "/sdcard/my app.apk", launcher)
        assert declared_in(link, "/sdcard/my app.apk", "org.example.Other") == ()
        assert declared_in(link, "/sdcard/bad.apk", launcher) == ()
        assert declared_in(link, "/sdcard/missing.apk", launcher) == ()
    assert len(found) > 1 and set(found) == set(APK(str(REAL_APK)).get_activities())


def test_android_7_fills_the_same_fields_though_its_dumps_have_no_hints(explore):
    def typed(android):
        journal = explore("sign_in", f"phone.android={android}").journal
        return {line["label"] for line in journal if line["event"] == "type"}

    assert typed(7) == typed(14) != set()
