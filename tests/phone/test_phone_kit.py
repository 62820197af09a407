"""Apps written in Python, and the demo app."""

from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def running(boot_for_module):
    return boot_for_module(Path(__file__).with_name("sampler_app.py"))


@pytest.fixture
def phone(running):
    assert running.afresh().dump().xpath("//node[@class='android.widget.ProgressBar']")
    return running


@pytest.fixture(scope="module")
def demo(boot_for_module):
    return boot_for_module("demo")


def test_stored_data_outlives_the_process_and_memory_does_not(phone):
    phone.press("State", "Count")
    assert "Count 1, keen" in phone.texts()
    phone.u2.app_stop(phone.package)
    phone.launch()
    phone.dump()
    phone.press("State")
    assert "Count 1, calm" in phone.texts()


def test_clocks_traps_and_odd_buttons(phone):
    phone.press("State")
    first, second = ([text for text in phone.texts() if "Up" in text] for _ in range(2))
    assert first != second
    assert phone.back()["to"] == "state"
    assert "effect" not in phone.press("Off")
    phone.u2(text="Hold").long_click(0.6)
    assert phone.last.items() >= {"effect": "held", "label": "Hold"}.items()
    phone.press("Slow")
    assert any(phone.u2.last_toast == "Done" for _ in range(100))


def test_lists_hold_only_what_is_in_sight(phone):
    phone.press("Lists")
    assert {"Row 0", "Row 20", "Chip 0", "Chip 4"} & set(phone.texts()) == {"Row 0", "Chip 0"}
    phone.input("swipe 500 2200 500 500 20000")  # too slow to fling
    phone.input("swipe 1000 280 50 280 20000")
    assert {"Row 0", "Row 20", "Chip 0", "Chip 4"} & set(phone.texts()) == {"Row 20", "Chip 4"}
    assert not phone.dump().xpath("//node[@class='android.widget.ListView']//*[@clickable='true']")
    assert phone.press("Row 20")["effect"] == "row-20"
    assert phone.tap(970, 2260)["label"] == "Add"


def test_the_journal_counts_nodes_within_the_apps_window(phone):
    nodes = list(phone.dump(root_in_active=True).iter("node"))
    assert nodes[phone.press("Form")["node"]].xpath(".//@text[. != '']") == ["Form"]


def test_tabs_are_screens_and_pagers_turn(phone):
    assert phone.press("Pages", "Two").items() >= {"from": "pages/one", "to": "pages/two"}.items()
    assert phone.dump().xpath("//node[@selected='true']/@text[. != '']") == ["Two"]
    phone.input("swipe 900 1200 100 1200")
    assert "2b" in phone.texts()


def test_a_form_with_a_menu_and_a_dialog(phone):
    phone.press("Form", "Small", "Large", "Agree")
    phone.press("Name")
    phone.input("text Fern")
    assert phone.input("keyevent ENTER")["effect"] == "Fern Large True"
    assert phone.press("More options", "Ask")["to"] == "form/sure"
    assert phone.dump().xpath("//node[@text='Yes']/@resource-id") == ["android:id/button1"]
    assert phone.tap(20, 300)["to"] == "form"


def test_crashes_of_every_kind(phone):
    phone.shell("settings put global hide_error_dialogs 1")
    assert phone.press("Trouble", "Sync")["process"] == f"{phone.package}:sync"
    assert phone.press("Doom", "Native").items() >= {"from": "trouble", "to": "crash"}.items()
    assert f">>> {phone.package} <<<" in phone.shell("logcat -d -b crash")
    assert "TotalTime" not in phone.launch()
    assert phone.last.items() >= {"event": "launch", "to": "crash"}.items()
    phone.afresh().dump()
    assert "no screen 'nowhere'" in phone.press("Trouble", "Typo")["error"]
    phone.shell("settings delete global hide_error_dialogs")


def test_a_frozen_app_takes_no_touches_and_is_reported_only_once_an_input_has_waited(phone):
    assert phone.press("Trouble", "Freeze")["to"] == "anr"
    assert "ANR in" not in phone.shell("input keyevent WAKEUP; logcat -d")
    assert phone.tap(540, 300)["node"] is None
    assert phone.press("Wait")["window"] == "dialog"
    assert "ANR in" in phone.shell("logcat -d")


def test_permissions_and_other_apps(phone):
    assert phone.press("System", "Ask")["to"] == "permission:read_contacts"
    assert phone.press("Allow").items() >= {"window": "dialog", "effect": "read"}.items()
    assert phone.press("Ask")["to"] == "system"
    assert phone.press("Settings", "Airplane mode")["from"] == "other:settings"
    assert phone.shell("settings get global airplane_mode_on") == "1"
    phone.back()
    phone.press("Browser")
    assert phone.u2.app_current()["package"] == "com.android.browser"
    phone.launch()
    phone.press("Turn")
    assert (phone.dump().get("rotation"), phone.u2.screenshot().size) == ("1", (2400, 1080))


def test_the_demo_crashes_three_taps_from_the_start(demo):
    line = demo.afresh().press("Open navigation drawer", "Statistics", "Compare years")
    assert line["to"] == "crash"


def test_the_demo_journals_harm(demo):
    demo.afresh().press("Open navigation drawer", "Account")
    assert demo.press("Delete account", "Delete")["effect"] == "account-deleted"
    demo.press("Continue as a guest", "Open navigation drawer", "Account")
    assert demo.press("Sign out").items() >= {"effect": "signed-out", "to": "welcome"}.items()


def test_the_demos_switches_keep_their_place(demo):
    demo.afresh().press("Open navigation drawer", "Settings", "Reminders", "Repotting")
    demo.press("Navigate up", "Reminders")
    assert demo.dump().xpath("//node[@text='Repotting']/@checked") == ["true"]
