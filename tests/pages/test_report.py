"""report.html, opened from disk in real Chromium."""

import shutil
from itertools import pairwise
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect, sync_playwright

from tapwalk import api
from tapwalk.report.outputs import FORMATS, write_outputs
from tapwalk.report.tree import Branch, _arrange
from tapwalk.store.folder import RunFolder
from tapwalk.store.records import DeviceRecord, Run
from tests import harness
from tests.apps.markup import HOSTILE
from tests.harness import flow_file


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser):
    page, complaints = browser.new_page(), []
    page.on("console", lambda said: complaints.append(said.text))
    page.on("pageerror", lambda error: complaints.append(error))
    page.on("request", lambda r: r.url.startswith("file:") or complaints.append(r.url))
    yield lambda path: page.goto(path.as_uri()) and page
    assert not page.locator("#planted").count() and not complaints
    page.close()


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """As somebody gets it: zipped, unpacked elsewhere, and with one screenshot missing."""
    folder = tmp_path_factory.mktemp("report")
    explored = harness.explore(folder / "first", "markup", "explore.screenshots=true")
    (deep,) = (screen for screen in explored.report.screens.values() if screen.name == "Deep")
    RunFolder(explored.folder).screenshot(deep.id).unlink()
    write_outputs(explored.report)
    shutil.unpack_archive(
        shutil.make_archive(folder / "sent", "zip", explored.folder), folder / "#2"
    )
    shutil.rmtree(explored.folder)
    return folder / "#2"


def has_loaded(image):
    return image.evaluate("image => image.decode().then(() => image.naturalWidth > 0)")


def test_it_opens_on_the_verdict_and_the_finding(run, visit):
    page = visit(run / "report.html")
    expect(page.locator("h1")).to_have_text("1 new finding")
    finding = page.locator(".finding")
    expect(finding.locator("strong")).to_have_text(f"java.lang.Error: {HOSTILE}")
    expect(finding.locator(".command")).to_contain_text(f"play '{run}/findings/")
    assert finding.locator("ol li").count() == 3 and has_loaded(finding.locator("img").last)
    expect(page.locator("#verdict a")).to_have_text(f"java.lang.Error: {HOSTILE}")


def test_the_map_is_searched_zoomed_and_walked_by_keyboard(run, visit):
    page = visit(run / "report.html")
    assert page.locator(".node").count() == 3 and not page.locator(".others path").count()
    before = page.locator(".world").get_attribute("transform")
    page.get_by_label("Zoom out").click()
    assert page.locator(".world").get_attribute("transform") != before
    page.get_by_label("Find a screen").fill("erase")
    expect(page.locator(".node.found title")).to_have_text("Deep")

    page.locator(".node").first.focus()
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    screen = page.locator("#screen")
    expect(screen.locator("h3")).to_have_text("Deep")
    assert (
        has_loaded(screen.get_by_alt_text("A wireframe")) and page.locator(".others path").count()
    )
    expect(screen.locator("li.skipped")).to_contain_text('guarded, deleting: "Erase"')
    assert screen.locator("rect.skipped").count() == 1 and screen.locator("ol li").count() == 3
    screen.locator("ol a").nth(-2).click()
    expect(screen.locator("h3")).to_have_text(HOSTILE)
    page.keyboard.press("Escape")
    expect(screen).to_be_hidden()
    expect(page.locator(".node:focus title")).to_have_text(HOSTILE)


def test_the_timeline_has_every_action_and_fits_a_phone(run, visit):
    page = visit(run / "report.html")
    actions = len(harness.Explored(run).inputs)
    expect(page.locator(".actions output")).to_contain_text(f"of {actions}")
    page.get_by_label("Search the actions").fill("crash </script>")
    expect(page.locator(".actions tbody tr")).to_have_count(1)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_text_stays_text_in_every_format(run, visit, tmp_path):
    report = api.read_report(run)
    junit = ElementTree.fromstring(FORMATS["junit"](report))
    assert junit.find(".//failure").get("message") == f"java.lang.Error: {HOSTILE}"
    assert "<" not in FORMATS["markdown"](report)
    assert HOSTILE.replace('"', r"\"").replace("&", "&amp;") in FORMATS["dot"](report)
    (tmp_path / "alone.html").write_text(FORMATS["html"](report))
    assert has_loaded(visit(tmp_path / "alone.html").locator(".finding img").last)


def test_a_play_has_rows_and_steps(visit, tmp_path):
    (tmp_path / "in.csv").write_text(f"Label\nOn\n{HOSTILE}x\n")
    steps = [{"do": "launch"}, {"do": "tap", "label": "Label", "timeout_seconds": 0}]
    device = f"virtual:{harness.app_path('markup')}"
    api.play(
        flow_file(tmp_path, *steps), device=device, csv=tmp_path / "in.csv", out=tmp_path / "r"
    )
    page = visit(tmp_path / "r" / "report.html")
    expect(page.locator("h1")).to_have_text("1 failed row")
    page.get_by_label("Only those").check()
    page.locator("tbody summary").click()
    expect(page.locator("li.failed")).to_contain_text(f'looked for "{HOSTILE}x"')
    assert has_loaded(page.locator("tbody img"))


def test_an_empty_run_has_a_page(visit, tmp_path):
    RunFolder(tmp_path).create(Run("org.example", "1", 0, {}), DeviceRecord(1, "x", "Phone", "14"))
    write_outputs(api.read_report(tmp_path))
    expect(visit(tmp_path / "report.html").locator("h1")).to_have_text("Interrupted")


@given(st.lists(st.integers(0, 1000), max_size=60))
def test_no_two_nodes_overlap_and_the_widest_level_sets_the_width(parents):
    branches = [Branch(None)]
    for number in parents:
        parent = branches[number % len(branches)]
        parent.children.append(Branch(None, parent.level + 1, parent))
        branches.append(parent.children[-1])
    levels = [branches[:1]]
    while below := [child for branch in levels[-1] for child in branch.children]:
        levels.append(below)
    _arrange(levels)
    for level in levels:
        columns = [-1, *(branch.column for branch in level), max(map(len, levels))]
        assert all(right - left > 0.999 for left, right in pairwise(columns))
