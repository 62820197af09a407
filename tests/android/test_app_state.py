"""Links, the app's log, toasts, clearing data and the battery."""

import logging

import pytest

from tapwalk import api
from tapwalk_plugins.android.adb import AdbServer, Link
from tapwalk_plugins.android.battery import parse_vitals
from tests.harness import attached

APP = """
from tapwalk_plugins.phone.kit import App, Button, Page, crash, leave, log, toast

app = App("org.example.talker", links={"talk://vault": "vault"}, clearable=False)
app.screens["home"] = lambda ui: Page(
    "Home",
    Button("Say", [log("again"), log("again")]),
    Button("Flood", log("\\n".join(map(str, range(6000))))),
    Button("Die", [log("last words"), crash("java.lang.Error: x")]),
    Button("Sync", crash("java.lang.Error: y", process=":sync")),
    Button("Toast", toast("Saved")),
    Button("Leave", leave()),
)
app.screens["vault"] = lambda ui: Page("Vault", secure=True)
"""


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    folder = tmp_path_factory.mktemp("talker")
    (folder / "talker.py").write_text(APP)
    with (
        attached(folder, folder / "talker.py", android=9) as phone,
        api.open_device(api.DeviceRequest("", phone.package, phone.settings)) as device,
    ):
        yield device, Link(AdbServer("127.0.0.1", phone.adb_port, False), phone.serial, 10)


@pytest.fixture
def device(opened):
    device, _ = opened
    device.stop()
    device.launch()
    device.log()
    return device


def tap(device, label):
    node = next(n for n in device.snapshot().nodes if n.takes_touch and n.label == label)
    device.click(node, node.bounds.center)


def said(device):
    return [line.partition(": ")[2] for line in device.log()]


def test_the_log_has_each_of_the_apps_lines_once_and_no_others(device, opened):
    for _ in range(3):
        tap(device, "Say")
        opened[1].shell("log -t App from another process")
        assert (said(device), said(device)) == (["again", "again"], [])
    tap(device, "Flood")
    assert said(device) == list(map(str, range(1000, 6000)))


def test_the_log_has_the_lines_of_processes_that_began_and_died_since_the_last_call(device):
    device.stop()
    device.launch()
    tap(device, "Sync")
    tap(device, "Die")
    assert {"java.lang.Error: y", "last words", "java.lang.Error: x"} <= set(said(device))


def test_a_crash_is_found_once_from_a_bookmark_of_last_year(tmp_path):
    (tmp_path / "talker.py").write_text(APP)
    with attached(tmp_path, tmp_path / "talker.py") as phone:
        request = api.DeviceRequest(
            "", phone.package, phone.settings, bookmark="12-31 23:59:59.999"
        )
        with api.open_device(request) as device:
            device.launch()
            tap(device, "Die")
            device.snapshot()
            errors = [[each.error for each in device.problems()] for _ in range(2)]
            assert errors == [["java.lang.Error: x"], []]
            assert (said(device).count("last words"), said(device)) == (1, [])


def test_a_toast_comes_once(device):
    tap(device, "Toast")
    assert (device.toasts(), device.toasts()) == (["Saved"], [])


def test_a_link_is_never_logged_or_quoted(device, caplog):
    caplog.set_level(logging.DEBUG, "tapwalk_plugins")
    device.open("talk://vault?token=s3cret&why=unable to resolve SecurityException'")
    assert device.snapshot().activity.endswith("VaultActivity")
    assert device.screenshot() is None  # a secure window, on Android 9
    for link in ("talk://else?token=s3cret", "talk://vault?s3cret\n"):
        with pytest.raises(api.InputError) as refusal:
            device.open(link)
        assert "s3cret" not in f"{refusal.value} {caplog.text}"
    assert device.type_text("s3cret") and "s3cret" not in caplog.text


def test_a_reading_that_is_repeated_revives_the_server(device, opened):
    node = next(node for node in device.snapshot().nodes if node.label == "Say")
    opened[1].shell("pkill -f com.wetest.uia2.Main")
    with pytest.raises(api.DeviceError):
        device.locate(node)
    assert device.locate(node) == node.bounds


def test_a_refusal_to_clear_gives_the_phones_reason(device):
    with pytest.raises(api.InputError, match=r"protected package: org\.example\.talker$"):
        device.clear_data()


@pytest.mark.parametrize(
    ("dump", "expected"),
    [
        ("  present: true\r\n  level: 40\r\n  scale: 200\r\n  temperature: -15\r\n", (20, -1.5)),
        ("  level: 80\n  temperature: 300\nVendor:\n  level: 1\n", (80, 30)),
        ("  present: false\n  level: 0\n  temperature: 0\n", (None, None)),
        ("Can't find service: battery\n", (None, None)),
    ],
)
def test_vitals(dump, expected):
    assert parse_vitals(dump) == api.Vitals(*expected)
