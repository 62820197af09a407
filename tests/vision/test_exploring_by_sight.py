"""Exploring where the tree shows nothing, judged by the journal."""

import pytest

from tapwalk import api
from tapwalk.vision.blind_spots import blind_spots
from tapwalk_plugins.android.device import AndroidDevice
from tests import harness
from tests.apps.game import MAP
from tests.vision.pictures import picture


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    return harness.explore(
        tmp_path_factory.mktemp("game"), "game", 'guard.deny=[{text="Save slot"}]'
    )


def test_an_app_with_no_tree_is_covered_completely(game):
    assert game.visited - {"home"} == {*MAP, "shop"}
    assert (game.report.run.outcome, len(game.report.screens)) == ("complete", 12)
    assert game.report.clicks.stale == 0


def test_text_joins_the_checklist_without_doubling_the_toolbar(game):
    shop = [
        item for item in game.report.items.values() if item.screen == game.item("Browse").screen
    ]
    assert [item.label for item in shop if not item.is_by_sight] == ["Navigate up", "Search"]
    assert len(shop) == 7
    assert "Browse (SeenText)" in (text := (game.folder / "checklist.md").read_text())
    assert "found by sight" in text


def test_the_guard_holds_by_sight_even_without_gaps(game):
    assert game.effects == ["browsed"]


def test_a_good_tree_costs_no_ocr_and_no_screenshot(explore, monkeypatch):
    asked = []
    monkeypatch.setattr(AndroidDevice, "screenshot", lambda self: asked.append(self))
    assert (explore("forms").report.run.outcome, asked) == ("complete", [])


def test_which_real_screens_have_no_usable_tree(corpus):
    dumps = (
        screen for path in (corpus / "dumps").glob("*.xml") for screen in api.read_screens(path)
    )
    blind = {name.removesuffix(".xml") for name, snapshot in dumps if blind_spots(snapshot)}
    assert blind == {"empty-tree-game-landscape", "terms-agree", "webview-opaque"}


@pytest.mark.long
@pytest.mark.parametrize(
    ("capture", "cause"),
    [
        (None, "empty"),
        (picture(paper="black")[0], "secure window"),
        (picture("Hi")[0][:500], "cut short"),
    ],
    ids=["none", "black", "cut"],
)
def test_a_failed_capture_is_recorded_and_is_no_blank_screen(explore, monkeypatch, capture, cause):
    monkeypatch.setattr(AndroidDevice, "screenshot", lambda self: capture)
    run = explore("game")
    assert run.report.run.outcome == "complete"
    assert cause in run.item("an area with no tree").reason
    assert (run.folder / "tapwalk.log").read_text().count("cannot be read") == 1


def test_a_capture_that_fails_now_and_then_changes_nothing(explore, monkeypatch):
    real, calls = AndroidDevice.screenshot, []

    def flaky(self):
        calls.append(self)
        return b"" if len(calls) % 3 == 0 else real(self)

    monkeypatch.setattr(AndroidDevice, "screenshot", flaky)
    run = explore("game", "explore.max_actions=8")
    assert (
        all(item.is_by_sight for item in run.report.items.values()) and len(run.report.screens) > 2
    )


@pytest.mark.long
def test_without_its_engine_a_run_goes_on_from_the_tree(explore):
    run = explore("game", "vision.engine=tesseract", "tesseract.program=nowhere")
    assert run.report.run.outcome == "complete"
    assert "was not found" in run.item("an area with no tree").reason
    assert "was not found" in run.report.unmet[0]  # the tree has nothing else, so nothing was tried


def test_numbered_levels_are_screens_a_score_is_not_and_a_wrapped_harm_is_guarded(explore):
    run = explore("levels")
    assert [screen.name for screen in run.report.screens.values()] == [
        "Level 1",
        "Level 2",
        "Level 3",
    ]
    assert set(run.effects) == {"score", "won"}
