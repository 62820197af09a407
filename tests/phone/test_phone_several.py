"""Several phones, and what tells phones and builds apart."""

import json
import re
import zipfile

import adbutils

from tapwalk_plugins.phone.launcher import start_phone


def build_of(phone):
    facts = phone.shell(f"dumpsys package {phone.package}")
    return dict(re.findall(r"(versionName|versionCode|lastUpdateTime)=(.*)", facts))


def test_phones_on_one_adb_server_share_only_the_journal(boot):
    first = boot("demo", count=3)
    adb = adbutils.AdbClient(port=first.running.adb_port)
    serials = first.running.serials
    assert sorted(device.serial for device in adb.device_list()) == sorted(serials)
    assert len({adb.device(serial).shell("getprop ro.serialno") for serial in serials}) == 3
    first.launch()
    adb.device(serials[2]).shell("input keyevent BACK")
    assert [(line["device"], line["event"], line["from"]) for line in first.journal] == [
        (serials[0], "launch", "home"),
        (serials[2], "back", "home"),
    ]


def test_a_name_marks_the_lines_of_a_lone_phone(tmp_path):
    journal = tmp_path / "phone.jsonl"
    with start_phone("demo", journal=journal, name="left") as phone:
        device = adbutils.AdbClient(port=phone.adb_port).device(phone.serial)
        device.shell("svc power stayon usb")
        assert device.shell("settings get global stay_on_while_plugged_in") == "2"
        device.shell("input keyevent HOME")
    line = json.loads(journal.read_text())
    assert (line["device"], line["event"]) == ("left", "key")


def test_only_installing_changes_the_build(boot, tmp_path):
    phone = boot("demo")
    builds = [build_of(phone)]
    assert builds[0]["lastUpdateTime"] == "2024-01-15 09:30:00"
    with zipfile.ZipFile(tmp_path / "app.apk", "w") as apk:
        apk.writestr("AndroidManifest.xml", phone.package)
    phone.device.sync.push(tmp_path / "app.apk", "/sdcard/app.apk")
    for _ in range(2):
        assert phone.shell("pm install -r /sdcard/app.apk") == "Success"
        builds.append(build_of(phone))
    assert len({build["lastUpdateTime"] for build in builds}) == 3


def test_a_recording_can_name_its_version(boot, tmp_path):
    (tmp_path / "states").mkdir()
    (tmp_path / "states/a.xml").write_text('<hierarchy><node bounds="[0,0][9,9]"/></hierarchy>')
    states = {"a": {"activity": "org.example/.Main"}}
    recording = {"package": "org.example", "version": "2.1", "start": "a", "states": states}
    (tmp_path / "recording.json").write_text(json.dumps(recording))
    assert build_of(boot(tmp_path))["versionName"] == "2.1"
