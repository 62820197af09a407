"""The specification's list of tests for the vision engine, on the virtual phone."""

from pathlib import Path

import pytest
from PIL import Image

from tapwalk import api
from tapwalk.runs import registry
from tapwalk.vision.picture import decode
from tests import harness


class Skipping:
    """A clock on which sleeping takes no time."""

    time = 0.0

    def now(self):
        return self.time

    def sleep(self, seconds):
        self.time += seconds


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    run = harness.Explored(tmp_path_factory.mktemp("desk"))
    address = f"virtual:{harness.app_path('desk')}"
    with api.open_device(
        api.DeviceRequest(address, None, harness.settings_with(), run.folder)
    ) as run.device:
        yield run


@pytest.fixture
def vision(desk):
    desk.device.stop()
    desk.device.launch()
    desk.clock = Skipping()
    with api.Vision(
        desk.device, harness.settings_with(), registry.ocr_engine, desk.clock
    ) as started:
        yield started


def bounds_of(desk, label):
    return next(n.bounds for n in desk.device.snapshot().nodes if label in (n.text, n.hint))


def test_initialize_and_terminate_cleanly(vision):
    vision.end()
    vision.end()
    assert vision.find_text("Desk")
    vision.configure(engine="tesseract")
    with pytest.raises(api.InputError, match="no OCR engine called"):
        vision.configure(engine="none")
        vision.start()


def test_configure(vision):
    config = vision.config
    assert (config.confidence, config.poll_interval_ms, config.scroll_retries) == (60, 1000, 3)
    vision.configure(confidence=100)
    assert (vision.config.scroll_retries, vision.recognize()) == (3, [])
    with pytest.raises(api.InputError, match="confidence"):
        vision.configure(confidence=101)


def test_screenshot_captures_the_screen(vision):
    assert decode(vision.capture()).size == (1080, 2400)
    assert "Desk" in [line.text for line in vision.recognize(vision.capture())]


def test_find_text_returns_correct_coordinates(vision, desk):
    assert bounds_of(desk, "Stuck").contains(vision.find_text(["Missing", "stuck"]).point)
    assert vision.find_text("Missing") is None
    assert len(vision.find_all_text("Cities")) == 1


def test_a_shrunken_screenshot_is_scaled_to_the_display(vision, desk, monkeypatch, tmp_path):
    decode(vision.capture()).resize((540, 1200), Image.Resampling.LANCZOS).save(
        tmp_path / "half.png"
    )
    monkeypatch.setattr(desk.device, "screenshot", (tmp_path / "half.png").read_bytes)
    assert bounds_of(desk, "Cities").contains(vision.find_text("Cities").point)


def test_read_a_region_and_the_element_at_a_point(vision, desk):
    assert vision.read_region(bounds_of(desk, "Total due 42 coins")) == "Total due 42 coins"
    assert vision.element_at(*bounds_of(desk, "Stuck").center).text == "Stuck"


def test_click_at_coordinates_dispatches_events(vision, desk):
    assert vision.click_at(*bounds_of(desk, "Cities").center)
    assert not vision.click_at(5000, 5)
    assert desk.journal[-1]["to"] == "cities"


def test_type_text_inputs_into_focused_element(vision, desk):
    assert vision.click_and_type(*bounds_of(desk, "Your name").center, "Zoë")
    assert vision.type_text(" & $(co)")
    assert desk.journal[-1]["text"] == "Zoë & $(co)"


def test_text_is_typed_as_keys_where_there_is_no_field_in_the_tree(vision, desk):
    vision.click_at(*bounds_of(desk, "Your name").center)
    assert desk.device.type_text("a b;'$x")
    assert (desk.journal[-1]["text"], desk.device.type_text("é")) == ("olda b;'$x", False)


def test_keys(vision, desk):
    vision.send_keys(["Enter", "Control+a"])
    assert [line["event"] for line in desk.journal[-2:]] == ["key", "key"]
    with pytest.raises(api.InputError, match="Did you mean enter"):
        vision.send_keys(["Entr"])


def test_dropdown_selects_option(vision):
    assert vision.choose_from_dropdown("Small", "Large")
    assert (bool(vision.find_text("Large")), vision.find_text("Small")) == (True, None)
    assert not vision.choose_from_dropdown("Colour", "Red")


def test_scroll_to_find(vision, desk):
    vision.click_text("Cities")
    vision.click_at(*vision.scroll_to_find("Zanzibar").point)
    assert desk.effects[-1] == "Zanzibar"
    before = len(desk.journal)
    assert vision.scroll_to_find("Atlantis") is None
    assert len(desk.journal) - before == 3


def test_wait_and_click_respects_timeout_counted_from_the_last_click(vision, desk):
    clicks = []
    vision.click_text("Ask")
    result = vision.wait_and_click(["Allow", "Keep"], 5, lambda *click: clicks.append(click))
    assert result == api.ClickResult(clicks=3, timed_out=True)
    assert clicks == [("Allow", 1), ("Allow", 2), ("Allow", 3)]
    assert (desk.effects[-3:], desk.clock.time) == (["allowed"] * 3, 2 + 5)


def test_wait_and_click_gives_up_on_a_label_that_stays(vision):
    assert vision.wait_and_click("Stuck", 60) == api.ClickResult(clicks=3, timed_out=False)
    assert vision.wait_and_click("Stuck", 60, max_clicks=2).clicks == 2


def test_the_example_in_the_docs_runs(capsys):
    page = (Path(__file__).parents[2] / "docs" / "vision.md").read_text()
    exec(page.partition("```python\n")[2].partition("```")[0])
    assert "Guides" in capsys.readouterr().out
