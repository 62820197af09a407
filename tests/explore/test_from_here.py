"""Runs on a device that is already open, and exploring from where the app stands."""

import pytest

from tapwalk import api
from tests import harness
from tests.apps.lodge import PASSWORD, WORD
from tests.harness import files_holding, flow_file, settings_with

TO_THE_HALL = [
    {"do": "tap", "on": "Join"},
    {"do": "type", "on": "Word", "value": WORD},
    {"do": "tap", "on": "Knock"},
    {"do": "type", "on": "Password", "env": "KEY"},
    {"do": "tap", "on": "Let me in"},
]
DUSTY_HALL = """
from tapwalk.api import Problem, hookimpl

def hall(step):
    if step.screen.name == "Hall":
        yield Problem("dust", "The hall is dusty", "", ("dust",))

@hookimpl
def tapwalk_oracles():
    return {"hall": hall}
"""


@pytest.fixture
def phone(tmp_path, monkeypatch):
    monkeypatch.setenv("KEY", PASSWORD)
    address = f"virtual:{harness.app_path('lodge')}"
    with api.open_device(api.DeviceRequest(address, None, settings_with(), tmp_path)) as device:
        yield device


def explored_after(steps, phone, folder, *assignments, **options):
    """Return the report, and the lines that exploring added to the journal."""
    flow, settings = flow_file(folder, *steps), settings_with("findings.replay=true", *assignments)
    assert api.play(flow, device=phone, out=folder / "play").exit_status == 0
    played = len(harness.Explored(folder).journal)
    report = api.explore(device=phone, out=folder / "run", settings=settings, **options)
    return report, harness.Explored(folder).journal[played:]


def test_it_begins_where_a_flow_has_left_the_app(phone, tmp_path):
    report, journal = explored_after(TO_THE_HALL, phone, tmp_path, from_here=True)
    assert (journal[0]["event"], journal[0]["from"]) == ("tap", "hall")
    assert not any(line.get("cleared") for line in journal)
    assert not files_holding(report.folder, PASSWORD)  # which the hall shows
    (lamp,) = (finding for finding in report.findings if finding.error.endswith("lamp"))
    assert lamp.reproduced is False and report.exit_status == 1 and "Hall" in lamp.steps[1]
    api.play(flow_file(tmp_path, {"do": "launch"}, *TO_THE_HALL), device=phone, out=tmp_path / "a")
    again = api.play(
        report.folder / "findings" / f"{lamp.id}.toml", device=phone, out=tmp_path / "b"
    )
    assert [finding.id for finding in again.findings] == [lamp.id]


def test_a_finding_replays_from_a_launch_on_the_data_that_was_there(phone, tmp_path):
    paying = [{"do": "tap", "on": "Desk"}, {"do": "tap", "on": "Pay now"}, *[{"do": "back"}] * 2]
    report, _ = explored_after(paying, phone, tmp_path, "explore.from_here=true")
    (stamp,) = report.findings
    assert (stamp.reproduced, stamp.on_fresh_data, len(stamp.steps)) == (True, None, 2)


def test_without_from_here_an_open_device_is_restarted_first(phone, tmp_path):
    _, journal = explored_after(TO_THE_HALL[:1], phone, tmp_path, "explore.max_actions=3")
    assert [line["event"] for line in journal[:2]] == ["stop", "launch"]
    with pytest.raises(api.InputError, match=r"was opened for org\.example\.lodge"):
        api.explore("org.other", device=phone)
    with pytest.raises(api.InputError, match="--clear-data would lose"):
        api.explore(device=phone, settings=settings_with("explore.clear_data=true"), from_here=True)


def test_a_suspected_bug_that_no_replay_can_reach_fails_the_run(phone, tmp_path):
    rule = tmp_path / "rules.py"
    rule.write_text(DUSTY_HALL)
    report, _ = explored_after(
        TO_THE_HALL, phone, tmp_path, f"plugins.files='{rule}'", from_here=True
    )
    assert any("may be a bug" in lack and "--setup" in lack for lack in report.unmet)
