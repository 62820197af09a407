"""A run that did not do its job never ends with status 0."""

import pytest

from tapwalk import api
from tests import harness
from tests.harness import tapwalk

APP = """
from tapwalk_plugins.phone.kit import *
app = App("org.example.idle")
app.screens["first"] = lambda ui: Page("Northwind", {})
"""


@pytest.mark.parametrize(
    ("content", "lack"),
    [
        ('Text("Version 4.2")', "it has no control. If that is a splash screen"),
        ('Card(Picture("leaf", "Logo"), on_tap=stay())', "it has no control"),
        ('Button("Sign out")', "its controls were skipped (guarded, signing out"),
    ],
)
def test_a_run_that_did_nothing_fails(content, lack, tmp_path):
    (tmp_path / "idle.py").write_text(APP.format(content))
    options = ["--device=virtual:idle.py", "--set=settle.launch_ms=300", "--out=run"]
    result = tapwalk("explore", *options, "--set=probes.enabled=false", cwd=tmp_path)
    assert result.returncode == 1 and "Complete" not in result.stdout
    assert f'did nothing: it got no further than "Northwind", and {lack}' in result.stdout
    assert "<failure" in (tmp_path / "run" / "junit.xml").read_text()


def test_a_run_whose_inputs_mostly_failed_fails(tmp_path, monkeypatch):
    def refuse(*_):
        raise api.DeviceError("the touch was refused")

    monkeypatch.setattr("tapwalk.drive.outage._LONGEST_PAUSE_S", 0)
    monkeypatch.setattr("tapwalk_plugins.android.device.AndroidDevice.click", refuse)
    report = harness.explore(tmp_path, "builds").report
    assert report.exit_status == 1 and "5 of the 5 controls that were tried" in report.unmet[0]
    assert report.clicks.landed == 0 < report.clicks.attempted


def test_a_text_of_300_000_letters_does_not_hang_the_run(tmp_path):
    long = '"x" * 100_000 + "1" * 100_000 + "a." * 50_000'
    content = f'Text({long}), Button("More", [toast({long}), Dialog({long})])'
    (tmp_path / "long.py").write_text(APP.format(content))
    assert len(harness.explore(tmp_path / "run", tmp_path / "long.py").report.screens) == 2
