"""`tapwalk doctor`, on the virtual phone and, if TAPWALK_HARDWARE names one, on a real phone."""

import os

import pytest

from tests import harness
from tests.harness import tapwalk


def statuses(result):
    return {verdict["check"]: verdict["status"] for verdict in result.json}


def test_the_installation_alone():
    result = tapwalk("doctor", "--json")
    assert (statuses(result)["plugins"], "device" in statuses(result)) == ("ok", False)
    # The tests point adbutils at a program that only fails.
    assert (statuses(result)["adb"], result.returncode) == ("fail", 1)


@pytest.mark.parametrize("android", [7, 16])
def test_every_assumption_holds_on_the_virtual_phone_and_nothing_is_touched(
    tmp_path, monkeypatch, android
):
    with harness.attached(tmp_path, "demo", android=android) as phone:
        monkeypatch.setenv("ADBUTILS_ADB_PATH", str(phone.adb_path))
        result = tapwalk("doctor", phone.package, "--json", *phone.options)
    assert result.returncode == 0
    assert [name for name, status in statuses(result).items() if status != "ok"] == ["network"]
    assert {"dump", "screenshot", "log", "a node is found again"} <= statuses(result).keys()
    assert {line["event"] for line in harness.Explored(tmp_path).inputs} <= {"key"}


def test_a_missing_phone_is_a_failed_check(tmp_path):
    with harness.attached(tmp_path, "demo") as phone:
        result = tapwalk("doctor", "--device=emulator-5554", *phone.options)
    assert (result.returncode, "No device emulator-5554 is attached" in result.stdout) == (1, True)


@pytest.mark.skipif("TAPWALK_HARDWARE" not in os.environ, reason="set TAPWALK_HARDWARE=SERIAL")
def test_every_assumption_holds_on_real_hardware(monkeypatch):
    for name in ("ANDROID_ADB_SERVER_PORT", "ADBUTILS_ADB_PATH", "ADB_USB", "ADB_EMU", "ADB_MDNS"):
        monkeypatch.delenv(name)
    result = tapwalk("doctor", "--device", os.environ["TAPWALK_HARDWARE"], "--json")
    assert [verdict for verdict in result.json if verdict["status"] == "fail"] == []
