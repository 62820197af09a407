"""The kit's lifecycle, through the commands that a real phone takes."""

import json
from pathlib import Path

import pytest

ROTATE = "settings put system accelerometer_rotation 0; settings put system user_rotation 1"
RECREATING = [ROTATE, "cmd uimode night yes", "settings put system font_scale 1.3"]


@pytest.fixture
def phone(boot):
    return boot(Path(__file__).with_name("lifecycle_app.py")).afresh()


def state(phone):
    return phone.dump().xpath("//node[contains(@resource-id, ':id/state')]/@text")[0]


def effects(phone):
    return [line["effect"] for line in phone.journal if "effect" in line]


def kill(phone):
    phone.input("keyevent HOME")
    before = phone.shell(f"pidof {phone.package}")
    for _ in range(100):  # Android kills a process only once it has been cached
        phone.dump()
        if phone.shell(f"am kill {phone.package}; pidof {phone.package}") != before:
            break
    phone.shell(f"monkey -p {phone.package} -c android.intent.category.LAUNCHER 1")


@pytest.mark.parametrize("command", RECREATING)
def test_recreation_empties_the_page_but_keeps_the_stack_and_its_dialog(phone, command):
    phone.press("Open", "Mark")
    phone.shell(command)
    assert "Marked" in phone.texts()
    phone.back()
    assert state(phone) == f"memory data, {'wide' if command == ROTATE else 'tall'}, True"


def test_a_kill_in_the_background_restores_the_stack_with_only_stored_data(phone):
    phone.press("Open", "Mark", "OK")
    assert state(phone).startswith("page memory data")
    phone.shell(f"am kill {phone.package}")  # it does nothing to an app in front
    assert state(phone).startswith("page memory data")
    kill(phone)
    assert state(phone).startswith("data,") and effects(phone) == ["resumed"]


@pytest.mark.parametrize("disturb", [kill, lambda phone: phone.shell(ROTATE)], ids=["kill", "turn"])
def test_only_a_saved_field_keeps_its_text(phone, disturb):
    phone.press("Type")
    for hint in ("Kept", "Dropped"):
        phone.press(hint)
        phone.input(f"text in{hint}")
    phone.back()
    disturb(phone)
    assert {"inKept", "Dropped"} <= set(phone.texts())


def test_the_network_is_gone_only_when_every_radio_is(phone):
    phone.press("Open")
    phone.shell("svc wifi disable")
    assert state(phone).endswith("True")
    phone.shell("svc data disable")
    assert state(phone).endswith("False")


@pytest.mark.parametrize("is_quick", [True, False])
def test_a_second_tap_pairs_with_the_first_unless_a_dump_comes_between(phone, is_quick):
    phone.press("Open")
    (bounds,) = phone.dump().xpath("//node[@text='Close']/@bounds")
    left, top, *_ = json.loads(bounds.replace("][", ","))
    phone.tap(left + 50, top + 20)
    if not is_quick:
        phone.dump()
    phone.tap(left + 50, top + 20)
    assert effects(phone) == ["twice"] * is_quick
