"""The pytest plugin, in suites of its users."""

from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests import harness
from tests.harness import flow_file

pytest_plugins = ["pytester"]
# Its entry point may or may not be installed.
PLUGIN = ["-p", "no:tapwalk", "-p", "tapwalk.pytest_plugin.plugin"]
SUITE = """
def test_passes(tapwalk):
    assert not tapwalk.explore(max_actions=4).findings
    assert tapwalk.explore("require.screens=Hall", max_actions=1, check=False).unmet

def test_crash(tapwalk):
    tapwalk.play("pay.toml", variables={"BUTTON": "Pay now"})
    tapwalk.explore()

def test_unmet(tapwalk):
    tapwalk.explore("require.screens=Hall", max_actions=2)

def test_broken_flow(tapwalk):
    tapwalk.play("pay.toml", "flows.timeout_s=0")
"""


@pytest.mark.long
def test_a_suite_plays_explores_and_fails_with_its_reports(pytester):
    desk, back = {"do": "tap", "on": "Desk"}, {"do": "back"}
    pay = {"do": "tap", "on": "${BUTTON}"}
    flow_file(pytester.path, desk, pay, back, back, name="pay.toml", variables={"BUTTON": "Gone"})
    pytester.makeini("[pytest]\ntapwalk_set = probes.enabled=false\n  findings.replay=false")
    pytester.makepyfile(test_app=SUITE)
    device = f"--tapwalk-device=virtual:{harness.app_path('lodge')}"
    result = pytester.runpytest_subprocess(*PLUGIN, device, "--junitxml=junit.xml")
    result.assert_outcomes(passed=1, failed=3)
    result.stdout.fnmatch_lines(["*tapwalk reports*", "*test_crash: */2-explore/report.html"])
    cases = {
        c.get("name"): c for c in ElementTree.parse(pytester.path / "junit.xml").iter("testcase")
    }
    said = {"test_crash": "Error: stamp", "test_unmet": "Hall", "test_broken_flow": '"Gone"'}
    for name, words in said.items():
        page = [each.get("value") for each in cases[name].iter("property")][-1]
        failure = cases[name].find("failure").text
        assert words in failure and page in failure and Path(page).exists()
    (folder,) = pytester.path.glob("runs/*test_crash*")
    phone = harness.Explored(folder)
    assert phone.effects == ["paid"] and "crash" in phone.visited


def test_a_suite_that_does_not_use_it_imports_no_engine(pytester):
    pytester.makepyfile("""
        import sys

        def test_light():
            assert len([name for name in sys.modules if name.startswith("tapwalk")]) == 3

        def test_with_no_device(tapwalk):
            pass
    """)
    result = pytester.runpytest_subprocess(*PLUGIN)
    result.assert_outcomes(passed=1, errors=1)
    assert "--tapwalk-app" in result.stdout.str() and "tapwalk reports" not in result.stdout.str()
