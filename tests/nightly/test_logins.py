"""Nights that do not get in, and where their secrets end up."""

import os

import pytest

from tapwalk import api
from tapwalk.flows import finder
from tapwalk.flows.target import Target
from tests.apps import bank
from tests.daemon.conftest import start_daemon  # noqa: F401
from tests.harness import files_holding, flow_file, settings_with
from tests.nightly.night import BLIND, LOGIN, SECRETS, UNLOCK, Night
from tests.screens import page, snapshot, view


def test_a_night_spent_on_the_login_screen_is_red_and_says_why(shelf):
    report = shelf.explore("require.min_screens=5", "require.screens=Accounts")
    assert (report.exit_status, shelf.effects, shelf.touched()) == (1, [], [])
    least, named = report.unmet
    assert "require.min_screens is 5, and the run reached 1" in least and '"Accounts"' in named


def test_an_empty_password_field_is_found_where_its_hint_is_its_text():
    shown = snapshot(page(view("EditText", "Password", password=True, clickable=True)))
    assert finder.find(Target(text="Password"), shown, finder.Want.FIELD)


def test_a_companion_is_explored_but_no_login_is_guessed(tmp_path):
    night = Night(tmp_path, enrolled=False)
    night.explore(f"explore.companions={bank.COMPANION}", "explore.second_pass=false")
    assert ("notice" in night.run.visited, night.run.effects) == (True, [])


@pytest.mark.parametrize(
    ("ending", "message"),
    [("exit 7", "its command failed with status 7"), ("sleep 60", "gave no answer in 0.2 s")],
)
def test_a_secrets_command_that_fails_or_hangs(shelf, tmp_path, caplog, ending, message):
    command = f"echo $BANK_PIN; echo $BANK_PIN >&2; echo $$ > {tmp_path}/pid; {ending}"
    flow = flow_file(tmp_path, {"do": "keypad", "on": "Enter your PIN", "command": command})
    report = shelf.explore(f"explore.before={flow}", "flows.command_timeout_s=0.2")
    assert (report.exit_status, shelf.touched()) == (1, [])
    assert message in report.unmet[0] and bank.PIN not in caplog.text
    assert files_holding(shelf.folder, bank.PIN, "echo $") == []
    with pytest.raises(ProcessLookupError):
        os.kill(int((tmp_path / "pid").read_text()), 0)


def test_a_wrong_pin_is_tried_twice_at_most(shelf, tmp_path):
    (tmp_path / "stale.env").write_text("BANK_PIN=135790\n")
    stale = f"flows.secrets={tmp_path / 'stale.env'}"
    report = shelf.explore(f"explore.before={UNLOCK}", stale, "flows.timeout_s=0")
    assert (report.exit_status, shelf.effects) == (1, ["failed-login"] * 2)
    assert files_holding(shelf.folder, "135790") == []


def test_a_play_enters_a_wrong_pin_for_two_rows_only(tmp_path, monkeypatch):
    monkeypatch.setenv("PIN", "135790")
    night, rows = Night(tmp_path), tmp_path / "rows.csv"
    rows.write_text("Page\n" + "Statements\n" * 4)
    steps = [{"do": "launch"}, {"do": "keypad", "env": "PIN"}, {"do": "tap", "label": "Page"}]
    report = api.play(
        flow_file(tmp_path, *steps, timeout_seconds=0),
        device=f"virtual:{night.app}",
        csv=rows,
        out=night.run.folder,
        settings=settings_with(*BLIND),
    )
    assert (report.exit_status, night.run.effects) == (1, ["failed-login"] * 2)


def test_a_pin_that_was_cut_off_is_not_tapped_onto_its_own_first_digits(shelf):
    shelf.explore(f"explore.before={UNLOCK}", "explore.max_actions=4")
    assert (len(shelf.touched()), shelf.effects) == (3, [])
    more = ["explore.max_actions=14", "flows.timeout_s=0"]
    api.resume(shelf.folder, change=lambda settings: settings.with_assignments(more))
    assert shelf.effects == ["unlocked"]


def test_a_daemon_job_names_its_secrets_file_and_the_queue_holds_none(tmp_path, start_daemon):  # noqa: F811
    night, daemon = Night(tmp_path / "night", enrolled=False), start_daemon()
    arguments = night.arguments(*BLIND, "explore.max_actions=20", "findings.replay=false")
    flows = ("--before", LOGIN, "--before", UNLOCK)
    result = daemon.command("submit", "-v", "--wait", *flows, *arguments)
    assert night.run.effects[:2] == ["enrolled", "unlocked"], result.stderr
    kept = [path.read_bytes() for path in [*daemon.home.rglob("*"), daemon.log] if path.is_file()]
    everything = b"".join([*kept, (result.stdout + result.stderr).encode()])
    assert str(night.secrets).encode() in b"".join(kept)
    assert [secret for secret in SECRETS if secret.encode() in everything] == []
    assert files_holding(night.run.folder, *SECRETS) == []
