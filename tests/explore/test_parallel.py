"""Several phones on one run."""

import subprocess
from collections import Counter

import pytest

from tapwalk import api
from tests import harness
from tests.harness import tapwalk
from tools.common import town


@pytest.fixture(scope="module")
def village(tmp_path_factory):
    return town(tmp_path_factory.mktemp("village"), 21)


@pytest.mark.parametrize("strategy", ["frontier", "hybrid", "dfs"])
def test_phones_share_the_work_and_repeat_none(tmp_path, village, strategy):
    with harness.attached(tmp_path, village, f"explore.strategy={strategy}", count=3) as phone:
        report = api.explore(
            phone.package, device=phone.serials, out=tmp_path, settings=phone.settings
        )
    run = harness.Explored(tmp_path)
    assert (report.run.outcome, len(report.screens), set(+report.counts)) == (
        "complete",
        21,
        {"done"},
    )
    assert Counter(Counter(run.effects).values()) == {1: 63}
    assert {line["device"] for line in run.journal if "effect" in line} == set(phone.serials)
    assert report.actions == len(run.inputs)


@pytest.mark.long
def test_virtual_devices_share_one_budget_and_resume_together(tmp_path, village):
    devices = [*[f"--device=virtual:{village}"] * 2, "--set=probes.enabled=false"]
    first = tapwalk("explore", *devices, "--out", tmp_path, "--max-actions=30", "--json").json
    run = harness.Explored(tmp_path)
    assert (first["outcome"], first["actions"], len(run.inputs)) == ("budget", 30, 30)
    assert tapwalk("resume", tmp_path, "--json").json["screens"] == 21
    assert {line["device"] for line in run.journal[30:]} == {"device-1", "device-2"}


def test_a_lost_phones_claims_go_back(tmp_path, village):
    with harness.attached(tmp_path, village, count=2) as phone:
        lost, unplugged = phone.serials[1], []

        def unplug(progress):
            if progress.actions >= 20 and not unplugged:
                command = [
                    phone.adb_path,
                    "-P",
                    str(phone.adb_port),
                    "-s",
                    lost,
                    "shell",
                    "pm uninstall " + phone.package,
                ]
                unplugged.append(subprocess.run(command, capture_output=True, check=True))

        report = api.explore(
            phone.package,
            device=phone.serials,
            out=tmp_path,
            settings=phone.settings,
            watcher=api.Watcher(unplug),
        )
    assert (report.run.outcome, len(report.screens), set(+report.counts)) == (
        "complete",
        21,
        {"done"},
    )
    assert len(set(harness.Explored(tmp_path).effects)) == 63


def test_devices_with_different_apps_are_refused(tmp_path, village):
    result = tapwalk(
        "explore", f"--device=virtual:{village}", "--device=virtual:demo", "--out", tmp_path / "run"
    )
    assert (result.returncode, "same app and version" in result.stderr) == (2, True)
    assert not (tmp_path / "run").exists()


def test_a_phone_lost_in_a_permission_dialog_gives_its_item_back(tmp_path):
    # The first phone to be asked dies as it answers.
    dying = f"""
import os, pathlib
flag = pathlib.Path({str(tmp_path / "died")!r})
def answered():
    if not flag.exists():
        flag.touch()
        os._exit(1)
    return "camera"
app.screens["home"] = lambda ui: Page("Home", Button("Scan", ask("CAMERA", answered)))
"""
    (tmp_path / "app.py").write_text(harness.app_path("first_time").read_text() + dying)
    devices = [f"virtual:{tmp_path / 'app.py'}"] * 2
    report = api.explore(device=devices, out=tmp_path / "run", settings=harness.settings_with())
    assert (tmp_path / "died").exists()
    assert (report.run.outcome, {s.name for s in report.screens.values()}) == (
        "complete",
        {"Home", "Camera"},
    )
