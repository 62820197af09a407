"""The script that the workflow for emulators runs."""

from click.testing import CliRunner

from tests import harness
from tools import disturbances


def run(phone, *options):
    result = CliRunner().invoke(disturbances.main, [phone.package, *options, *phone.options])
    misses = [line for line in result.output.splitlines() if not line.startswith("ok")]
    return result.exit_code, [line.split()[1].rstrip(":") for line in misses]


def test_every_disturbance_is_done_and_a_refusal_fails_unless_it_is_allowed(tmp_path):
    with harness.attached(tmp_path, "two_pages") as phone:
        assert run(phone) == (1, ["revoke"])  # the app has no permission
        assert run(phone, "--may-refuse=revoke") == (0, [])
    explored = harness.Explored(tmp_path)
    events = {line["event"] for line in explored.journal}
    assert {"rotate", "network", "dark_mode", "font", "kill", "back"} <= events
    assert set(explored.touched()) == {None}


def test_a_disturbance_that_has_no_effect_fails(tmp_path, monkeypatch):
    monkeypatch.setattr(disturbances, "WAIT_SECONDS", 1)
    app = tmp_path / "app.py"
    app.write_text(
        "from tapwalk_plugins.phone.kit import *\n"
        "app = App('org.example.wide')\n"
        "app.screens['home'] = lambda ui: Page('Home', Text('Wide'), landscape=True)\n"
    )
    with harness.attached(tmp_path, app) as phone:
        assert run(phone, "--may-refuse=revoke", "--may-refuse=rotate") == (1, ["rotate"])
