"""Strict mode, the two caps, and a phone that is hot or nearly flat."""

import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

from tapwalk import api
from tests.nightly.night import UNLOCK

LOGGED_IN = f"explore.before={UNLOCK}"


def test_a_rule_lets_strict_mode_flip_one_switch(shelf):
    shelf.explore(LOGGED_IN, "guard.mode=strict", "guard.allow=[{text='Dark theme'}]")
    assert set(shelf.effects) == {"unlocked", "dark-theme"}


def test_the_cap_on_actions_holds_within_a_login_too(shelf):
    shelf.explore(LOGGED_IN, "care.actions_per_minute=600", "explore.max_actions=9")
    times = [line["t"] for line in shelf.inputs]
    assert len(times) == 9
    assert min(later - earlier for earlier, later in pairwise(times)) >= 0.095


def test_the_cap_on_logins_holds_the_next_one_back(shelf, caplog):
    def stop_at_the_pause(progress):
        if "care.logins_per_hour" in progress.screen:
            watcher.stop.set()

    watcher = api.Watcher(on_progress=stop_at_the_pause)
    behind_a_crash = "explore.start=bank://offers"
    shelf.explore(LOGGED_IN, behind_a_crash, "care.logins_per_hour=1", watcher=watcher)
    assert (shelf.effects, shelf.journal[-1]["to"]) == (["unlocked"], "pin")
    assert "Pausing for 60 minutes" in caplog.text


def test_no_replay_waits_for_the_cap_on_logins(shelf):
    capped = ("care.logins_per_hour=1", "explore.max_minutes=0.1")
    report = shelf.explore(LOGGED_IN, "explore.start=bank://offers", *capped)
    assert report.run.outcome == "budget" and shelf.effects == ["unlocked"]
    assert all(found.replay.startswith("not replayed") for found in report.findings)


@pytest.mark.parametrize(
    ("state", "complaint"), [("temp 471", "is at 47.1 °C"), ("level 9", "battery is at 9%")]
)
def test_a_run_pauses_until_the_phone_is_well(shelf, caplog, state, complaint):
    shelf.shell(f"dumpsys battery set {state}")
    with ThreadPoolExecutor() as pool:
        run = pool.submit(shelf.explore)
        while complaint not in caplog.text and not run.done():
            time.sleep(0.02)
        time.sleep(0.2)
        during = shelf.inputs
        shelf.shell("dumpsys battery reset")
    assert (during, shelf.visited, run.result().run.outcome) == ([], {"pin"}, "complete")


def test_a_night_that_was_all_pause_is_red(shelf):
    shelf.shell("dumpsys battery set level 9")
    report = shelf.explore("explore.max_minutes=0.005")
    assert (report.exit_status, report.unmet) == (1, ["the run reached no screen of the app"])


def test_a_phone_that_stays_hot_ends_the_run_so_that_it_can_be_resumed(shelf):
    shelf.shell("dumpsys battery set temp 500")
    report = shelf.explore("care.longest_pause_minutes=0.002")
    assert (report.exit_status, shelf.inputs, "50 °C" in report.run.why) == (3, [], True)
    shelf.shell("dumpsys battery set present 0")  # then its figures mean nothing
    assert api.resume(shelf.folder).run.outcome == "complete"
