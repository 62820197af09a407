"""The Android driver, against the virtual phone behind a real adb server."""

import shutil
import socket
import subprocess
import threading
from importlib.resources import files

import pytest

from tapwalk import api
from tapwalk_plugins.android.adb import AdbServer, Link
from tapwalk_plugins.android.phones import Phone
from tapwalk_plugins.phone.launcher import start_phone
from tests import harness
from tests.harness import tapwalk
from tests.phone.recordings import node, state, write_recording

REAL_APK = files("uiautomator2") / "assets" / "app-uiautomator.apk"


@pytest.fixture
def phone(tmp_path):
    with harness.attached(tmp_path, "forms") as running:
        running.link = Link(AdbServer("127.0.0.1", running.adb_port, False), running.serial, 10)
        yield running


def adb(phone, *arguments):
    command = [phone.adb_path, "-P", str(phone.adb_port), *arguments]
    subprocess.run(command, check=True, capture_output=True, timeout=20)


def labelled(snapshot, label):
    return next(node for node in snapshot.nodes if node.takes_touch and node.label == label)


def test_the_server_on_the_phone_is_stopped_at_the_end(phone):
    with api.open_device(api.DeviceRequest("", phone.package, phone.settings)) as device:
        device.snapshot()
        phone.link.open("tcp:9008").close()
    with pytest.raises(api.NotDelivered):
        phone.link.open("tcp:9008")


def test_a_click_is_not_sent_again_when_the_server_has_died(phone, tmp_path):
    with api.open_device(api.DeviceRequest("", phone.package, phone.settings)) as device:
        device.launch()
        join = labelled(device.snapshot(), "Join")
        phone.link.shell("pkill -f com.wetest.uia2.Main")
        with pytest.raises(api.NotDelivered):
            device.click(join, join.bounds.center)
        assert labelled(device.snapshot(), "Join")
    assert harness.Explored(tmp_path).touched() == []


def test_text_arrives_as_written_and_locate_notices_a_change(phone, tmp_path):
    awkward = '\'; reboot # "é" 日本 $(id) %s'
    with api.open_device(api.DeviceRequest("", phone.package, phone.settings)) as device:
        device.launch()
        join = labelled(device.snapshot(), "Join")
        assert device.locate(join) == join.bounds
        assert device.click(join, join.bounds.center)
        assert device.locate(join) is None
        assert device.set_text(labelled(device.snapshot(), "City"), awkward)
    last = harness.Explored(tmp_path).inputs[-1]
    assert (last["event"], last["text"], last["label"]) == ("type", awkward, "City")


def test_a_deadline_covers_the_whole_call_however_the_reply_trickles():
    stop = threading.Event()
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def trickle():
            with listener.accept()[0] as client:
                client.sendall(b"OKAYOKAY")
                while not stop.wait(0.02):
                    client.sendall(b".")

        server = threading.Thread(target=trickle)
        server.start()
        link = Link(AdbServer("127.0.0.1", listener.getsockname()[1], False), "serial", 0.2)
        with link.open("shell:yes") as stream:
            with pytest.raises(api.DeviceTimeout):
                stream.read_to_end()
            stop.set()
            server.join()


def test_an_apk_is_installed_first(tmp_path):
    app = write_recording(
        tmp_path / "app", {"a": state("a", [node(100, "Go")], package="com.github.uiautomator")}
    )
    listing = app / "recording.json"
    listing.write_text(listing.read_text().replace("org.example.notes", "com.github.uiautomator"))
    apk = shutil.copy(REAL_APK, tmp_path / "my app.apk")
    with harness.attached(tmp_path, app, installed=False) as phone:
        missing = tapwalk("explore", phone.package, "--out", tmp_path / "none", *phone.options)
        result = tapwalk("explore", apk, "--out", tmp_path / "run", "--json", *phone.options)
    assert (missing.returncode, (tmp_path / "none").exists()) == (2, False)
    assert "com.github.uiautomator is not installed" in missing.stderr
    assert (result.json["app"], result.json["outcome"]) == ("com.github.uiautomator", "complete")
    assert result.json["app_version"] and result.json["devices"][0]["system"] == "Android 14"


def test_a_bad_or_refused_apk_is_explained(phone, tmp_path):
    (tmp_path / "text.apk").write_text("not a zip")
    for apk, cause in [(tmp_path / "text.apk", "not an APK"), (REAL_APK, "refused it: Failure")]:
        result = tapwalk("explore", apk, "--out", tmp_path / "run", *phone.options)
        assert (result.returncode, cause in result.stderr) == (2, True)


def test_no_device_and_several_devices(phone, tmp_path):
    def explore(*arguments):
        result = tapwalk("explore", *arguments, "--out", tmp_path / "run", *phone.options)
        assert (result.returncode, (tmp_path / "run").exists()) == (2, False)
        return result.stderr

    assert "Name the app" in explore()
    assert f"Attached: {phone.serial}" in explore(phone.package, "--device", "emulator-5554")
    with start_phone("demo") as other:
        adb(phone, "connect", other.serial)
        assert "Several devices are attached" in explore(phone.package)
        listed = tapwalk("devices", "--json", *phone.options).json
        assert {device["serial"] for device in listed} == {phone.serial, other.serial}
        adb(phone, "disconnect")
    assert "No device is attached" in explore(phone.package)


@pytest.mark.parametrize(
    ("state", "advice"), [("unauthorized", "Allow USB debugging"), ("offline", "adb reconnect")]
)
def test_a_phone_that_is_not_ready_comes_with_advice(state, advice):
    assert advice in Phone("serial", state, "").advice
