"""What `tapwalk diff` says when it could compare only part of two runs, and its formats."""

from xml.etree import ElementTree

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from tapwalk import api
from tapwalk.cli.diff import diff
from tests import harness


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    once = "explore.second_pass=false"
    harness.explore(folder / "whole", "builds", once)
    learning = f"explore.learn_from='{folder / 'whole'}'"
    harness.explore(folder / "cut", "builds", once, learning, "explore.max_actions=3")
    harness.explore(folder / "shallow", "builds", once, "explore.max_depth=0")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BROKEN", "wallet")
        harness.explore(folder / "broken", "builds", once, "findings.replay=false")
    return folder


def compare(runs, old, new, *options):
    return CliRunner().invoke(diff, [str(runs / old), str(runs / new), *map(str, options)])


def test_the_page_is_green_only_if_both_runs_are_whole(page, runs):
    def show(old, new, name):
        assert compare(runs, old, new, "--out", runs / name).exit_code == 0
        page.goto((runs / name).as_uri())

    show("whole", "whole", "same.htm")
    expect(page.locator(".verdict.good h1")).to_have_text("No changes")
    show("cut", "cut", "cut.HTML")
    expect(page.locator(".verdict.warn h1")).to_have_text("No changes in a partial comparison")
    show("whole", "cut", "partial.html")
    trap = api.diff(runs / "whole", runs / "cut").traps[0]
    expect(page.locator(".verdict.warn .gap")).to_contain_text(["The new run is partial", trap])


@pytest.mark.parametrize(
    ("new", "gate", "status", "marks"),
    [
        ("whole", "partial", 0, set()),
        ("shallow", "partial", 1, {"failure", "skipped"}),
        ("cut", "gone", 0, {"skipped"}),
        ("cut", "partial", 1, {"failure", "skipped"}),
        ("broken", "findings", 1, {"failure"}),
        ("broken", "none", 0, {"skipped"}),
    ],
)
def test_junit_is_red_exactly_when_the_exit_status_is(runs, tmp_path, new, gate, status, marks):
    result = compare(runs, "whole", new, "--out", tmp_path / "diff.xml", "--fail-on", gate)
    suites = ElementTree.parse(tmp_path / "diff.xml").getroot()
    assert (result.exit_code, {mark.tag for mark in suites.findall("*/*/*")}) == (status, marks)
    assert int(suites.get("tests")) == len(suites.findall("*/testcase")) >= 2
    assert int(suites.get("failures")) == len(suites.findall("*/*/failure"))


def test_an_ending_that_names_no_format_gets_text_and_a_warning(runs, tmp_path):
    result = compare(runs, "whole", "cut", "--out", tmp_path / "diff.pdf")
    assert "gets plain text" in result.stderr
    assert "The new run is partial" in (tmp_path / "diff.pdf").read_text()
