"""The shell, the adb command line and the JSON-RPC server, as a driver meets them."""

import json
import re
import zipfile

import adbutils
import pytest

from tapwalk_plugins.phone.screen.geometry import Rect

SERVER = "CLASSPATH=/data/local/tmp/u2.jar app_process / com.wetest.uia2.Main -p 9008"


@pytest.fixture(scope="module")
def phone(boot_for_module):
    return boot_for_module("demo")


def post(phone, body, content_type="application/json"):
    assert phone.u2  # It starts the server.
    content = json.dumps(body, ensure_ascii=False).encode()
    head = f"POST /jsonrpc/0 HTTP/1.1\r\nConnection: close\r\nContent-Type: {content_type}\r\n"
    with phone.device.create_connection(adbutils.Network.TCP, 9008) as link:
        link.sendall(f"{head}Content-Length: {len(content)}\r\n\r\n".encode() + content)
        return json.loads(link.makefile("rb").read().partition(b"\r\n\r\n")[2])


def call(method, *params):
    return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("frob; echo $?", "/system/bin/sh: frob: inaccessible or not found\n127"),
        ("false && echo a || echo 'b  c'", "b  c"),
        ("getprop | grep -i 'SDK\\|nothing'", "[ro.build.version.sdk]: [34]"),
        ("pm frob 2>/dev/null; echo $?", "255"),
        ("pm path org.absent; echo $?", "1"),
        ("pm list packages -3", "package:org.tapwalk.demo"),
        ("wm size; wm density", "Physical size: 1080x2400\nPhysical density: 420"),
        ("echo hi > /sdcard/a; cat /sdcard/a; rm -f /sdcard/a /sdcard/b; ls /sdcard", "hi"),
        ("settings put system k v; settings get system k", "v"),
        ("settings delete system other; settings get system other", "Deleted 0 rows\nnull"),
        ("dumpsys package org.tapwalk.demo | grep versionName", "    versionName=2.4.1"),
    ],
)
def test_the_shell(phone, line, output):
    assert phone.shell(line) == output


def test_a_failed_start_shows_only_in_the_text(phone):
    assert phone.shell("am start -n org.absent/.A; echo $?").endswith("does not exist.\n0")
    assert "not exported" in phone.shell(f"am start -n {phone.package}/.SettingsActivity")


def test_the_adb_program(phone, tmp_path):
    assert re.search(r"device product:\w+ model:", phone.adb("devices", "-l").stdout)
    result = phone.adb("shell", "echo out; frob")
    assert (result.stdout, result.returncode) == ("out\n", 127)
    assert "not found" in result.stderr
    assert "Process: com.example.weather" in phone.adb("logcat", "-d").stdout
    (tmp_path / "sent").write_bytes(bytes(range(256)) * 5000)
    phone.adb("push", tmp_path / "sent", "/data/local/tmp/")
    phone.adb("pull", "/data/local/tmp/sent", tmp_path / "got")
    assert (tmp_path / "got").read_bytes() == (tmp_path / "sent").read_bytes()
    assert phone.adb("push", tmp_path / "sent", "/system/sent").returncode == 1


def test_installing(boot, tmp_path):
    phone, apk = boot("demo", installed=False), tmp_path / "app.apk"
    apk.write_text("not a zip")
    assert "Failure [INSTALL_PARSE_FAILED_NOT_APK" in phone.adb("install", apk).stderr
    for package, answer in (("org.other", "Failure [INSTALL_FAILED"), (phone.package, "Success")):
        assert phone.shell(f"pm path {phone.package}") == ""
        with zipfile.ZipFile(apk, "w") as archive:
            archive.writestr("AndroidManifest.xml", package.encode("utf-16-le"))
        phone.device.sync.push(apk, "/data/local/tmp/app.apk")
        assert phone.shell("pm install -r -t /data/local/tmp/app.apk").startswith(answer)
    assert "Success" in phone.adb("install", "-r", apk).stdout
    assert "Status: ok" in phone.launch()


def test_logcat_reads_from_a_time_and_follows(phone):
    since = phone.shell("date '+%m-%d %H:%M:%S.000'")
    phone.shell("log -t mark first")
    assert "weather" not in phone.shell(f"logcat -d -T '{since}'")
    with phone.shell("logcat -b main -v threadtime -T 1 | grep mark", stream=True) as stream:
        lines = stream.conn.makefile()
        assert re.fullmatch(r"\d\d-\d\d [\d:.]{12} +\d+ +\d+ I mark    : first\n", next(lines))
        phone.shell("log -t mark second")
        assert next(lines).endswith("second\n")


def test_a_batch_runs_in_order_and_errors_have_their_codes(phone):
    missing = {"mask": 1, "text": "Nowhere"}
    replies = post(
        phone, [call("isScreenOn"), call("makeToast"), call("click", "a"), call("objInfo", missing)]
    )
    assert replies[0]["result"] is True
    assert [reply["error"]["code"] for reply in replies[1:]] == [-32601, -32602, -32001]


def test_a_body_is_ascii_unless_it_says_otherwise(phone):
    phone.launch()
    exists = call("exist", {"mask": 1, "text": "21°C"})
    assert post(phone, exists)["result"] is False
    assert post(phone, exists, "application/json; charset=UTF-8")["result"] is True


def test_selectors_count_instances_in_document_order(phone):
    phone.launch()
    titles = phone.u2(resourceId=f"{phone.package}:id/title")
    assert titles.count == 4
    assert titles[1].info.items() >= {"text": "Snake plant", "resourceName": None}.items()
    assert (
        phone.u2(text="Peace lily").sibling(textContains="every").get_text().startswith("Balcony")
    )


def test_an_idle_connection_is_closed(phone):
    assert phone.u2
    with phone.device.create_connection(adbutils.Network.TCP, 9008) as link:
        link.settimeout(30)
        link.sendall(b"GET /ping HTTP/1.1\r\n\r\n")
        assert link.makefile("rb").read().endswith(b"pong")


def test_there_is_one_server_and_it_can_be_killed(phone):
    assert phone.u2
    assert "already registered" in phone.shell(SERVER)
    phone.shell("pkill -f com.wetest.uia2.Main")
    with pytest.raises(adbutils.AdbError, match="closed"):
        phone.device.create_connection(adbutils.Network.TCP, 9008)
    assert phone.u2.info["sdkInt"] == 34


def test_the_screen_sleeps_and_a_pin_keeps_it_locked(boot):
    phone = boot("demo", asleep=True, pin="1234")
    assert "mWakefulness=Asleep" in phone.shell("dumpsys power")
    phone.u2.screen_on()
    phone.shell("wm dismiss-keyguard")
    assert "showing=true" in phone.shell("dumpsys window policy")
    phone.shell("input text 1234; input keyevent ENTER; input keyevent POWER")
    assert [line["screen"] for line in phone.journal] == ["locked", "locked", "on", "off"]


@pytest.mark.parametrize(
    ("android", "section", "record", "report", "attribute", "deny"),
    [
        (7, "windows", "Activity t285}}}", "ThisTime", "drawing-order", "packageinstaller"),
        (
            13,
            "displays",
            "Activity} t285}",
            "LaunchState: COLD",
            "display-id",
            "permissioncontroller",
        ),
    ],
)
def test_versions_of_android_differ(boot, android, section, record, report, attribute, deny):
    phone = boot("demo", android=android)
    assert report in phone.launch()
    focus = {
        name: phone.shell(f"dumpsys window {name} | grep Focus") for name in ("windows", "displays")
    }
    assert focus.pop(section).endswith(record)
    assert list(focus.values()) == [""]
    assert phone.dump()[0].keys()[-1] == attribute
    phone.press("Monstera", "Take a photo")
    assert f"com.android.{deny}:id/permission_deny_button" in phone.dump().xpath("//@resource-id")
    phone.afresh().press("Open navigation drawer", "Statistics", "Compare years")
    assert ("Application Error" in phone.shell("dumpsys window")) is (android < 9)


def test_at_the_real_pace_a_change_comes_late_and_in_motion(boot):
    phone = boot("demo", pace="real", seed=1)
    phone.launch()
    phone.u2(text="Monstera").wait(10)
    post(phone, call("waitForIdle", 5000))
    dumps = [call("dumpWindowHierarchy", False, 50, True)] * 10
    _, *replies = post(phone, [call("click", 540, 1200), *dumps])
    assert "Good morning" in replies[0]["result"]
    found = (re.search(r'"Water now".*?bounds="(.*?)"', reply["result"]) for reply in replies)
    tops = [Rect.parse(match[1]).top for match in found if match]
    assert tops and tops == sorted(tops, reverse=True)
    assert phone.last["to"] == "plant"
