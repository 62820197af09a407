"""Crashes and freezes."""

import pytest

from tests import harness


@pytest.fixture(scope="module")
def crashing(tmp_path_factory):
    return harness.explore(tmp_path_factory.mktemp("run"), "crashing", "explore.screenshots=true")


def test_one_crash_by_two_routes_is_one_finding(crashing):
    (finding,) = (f for f in crashing.report.findings if "IllegalStateException" in f.error)
    assert len(finding.actions) == 2
    assert "\tat org.example.crashing" in finding.trace
    assert list(finding.steps) == [
        "Launch org.example.crashing",
        'On Home, tap "Left"',
        'On Left, tap "Cart"',
        'On Cart, tap "Sum up"',
    ]
    page = crashing.folder / "findings" / f"{finding.id}.md"
    picture = page.read_text().partition("![The last screen](")[2].partition(")")[0]
    assert (page.parent / picture).read_bytes().startswith(b"\xff\xd8")


def test_every_kind_is_found_and_the_other_apps_crash_is_not(crashing):
    found = sorted((f.kind, f.error.split()[0], len(f.actions)) for f in crashing.report.findings)
    assert found == [
        ("anr", "ANR", 1),
        ("crash", "SIGSEGV", 1),
        ("crash", "java.io.IOException:", 1),
        ("crash", "java.lang.IllegalStateException:", 2),
    ]


def test_exploring_goes_on_and_never_routes_through_a_crash(crashing):
    assert (crashing.report.run.outcome, crashing.report.exit_status) == ("complete", 1)
    assert "last" in crashing.visited
    assert all(crashing.touched().count(label) == 1 for label in ("Sum up", "Count", "Think"))


def test_a_screen_that_cannot_be_read_becomes_a_finding(explore):
    run = explore("hanging", "android.call_timeout_s=1")
    assert [(f.kind, len(f.actions)) for f in run.report.findings] == [("anr", 1)]
    assert (run.item("Think").result, run.report.exit_status) == ("anr", 1)
    assert "other" in run.visited
