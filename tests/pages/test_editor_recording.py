"""Recording from the device's screen in the editor. The file and the app's own account judge."""

import pytest
from playwright.sync_api import expect

from tapwalk import api
from tests import harness, sites
from tests.android.test_recording import Person


class Screen:
    """The device's screen in the editor, from the start of a recording."""

    def __init__(self, editor, device="", begin=None):
        self.editor, self.page = editor, editor.page
        editor.press("Record")
        editor.field("Device").fill(device)
        if begin:
            editor.field("Begin").select_option(begin)
        editor.save("Start recording")
        expect(self.page.locator("#recording")).to_contain_text("Use the app on its screen here")

    def control(self, label):
        return self.page.locator("#display").get_by_role("button", name=label, exact=True)

    def does(self, act):
        with self.editor.changing() as answer:
            act()
        assert answer.value.ok, answer.value.text()
        self.page.evaluate("turns")

    def taps(self, *labels):
        for label in labels:
            self.does(self.control(label).click)

    def presses(self, button):
        self.does(lambda: self.editor.press(button))

    def types(self, text):
        expect(self.page.get_by_label("Text to type")).to_be_focused()
        self.page.keyboard.type(text)
        self.does(lambda: self.page.keyboard.press("Enter"))

    def stop(self):
        self.editor.press("Stop recording")
        expect(self.page.locator("#recording")).to_be_hidden()
        return self.editor.saved["step"]


def tap(text, **more):
    return {"do": "tap", "on": {"text": text}, **more}


def typed(label, **source):
    return {"do": "type", "on": {"text": label}, "label": label, **source}


def test_a_virtual_phone_is_recorded_by_clicks_and_the_flow_plays(edit, page, tmp_path):
    editor, device = edit("version = 1\n"), f"virtual:{harness.app_path('orders')}"
    screen = Screen(editor, device)
    page.wait_for_selector("#picture")
    page.locator("#picture").evaluate("picture => picture.decode()")
    screen.taps("Catalogue")
    screen.presses("Scroll down")
    page.get_by_label("Long tap").check()
    screen.taps("Item 14")
    screen.presses("Go back")
    screen.taps("Order", "Name")
    screen.types("Zoë")
    screen.presses("Go back")  # which only closes the keyboard
    screen.taps("Small", "Large", "Submit")
    size = {"on": {"id": "org.example.orders:id/size"}, "label": "Size", "value": "Large"}
    assert screen.stop() == [
        *({"do": "launch"}, tap("Catalogue")),
        {"do": "scroll_to", "on": {"text": "Item 14"}, "direction": "down"},
        {"do": "long_tap", "on": {"text": "Item 14"}},
        {"do": "back"},
        *(tap("Order"), typed("Name", value="Zoë"), {"do": "dropdown", **size}, tap("Submit")),
    ]
    expect(page.locator("#undo")).to_have_text("Undo: Record Tap Submit")
    assert api.play(editor.path, device=device, out=tmp_path / "run").exit_status == 0
    assert harness.Explored(tmp_path / "run").effects == ["held", "ordered Zoë|"]


def test_clicks_and_a_finger_go_on_from_the_flows_end_and_edits_stay(edit, page, phone):
    begun = f'app = "{phone.package}"\n\n[[step]]\ndo = "launch"\n'
    begun += '\n[[step]]\ndo = "tap"\non = "Order"\n'
    editor = edit(begun)
    editor.press("Record")
    editor.press("Start recording")  # which must not play the flow unasked
    expect(editor.dialog).to_contain_text("Choose where to begin")
    editor.press("Cancel")
    screen, person = Screen(editor, begin="end"), Person(phone, 0.2)
    before = len(phone.seen.journal)
    screen.taps("Name")
    screen.types("an")
    editor.choose(3, "Set Delay")
    editor.field("Delay (seconds):").fill("2")
    editor.save()
    editor.path.write_text(editor.text.replace('"type"', '"type"  # who') + "# below\n")
    person.types("n")
    expect(editor.steps.nth(2)).to_contain_text('value "ann"')
    screen.taps("Code")
    page.get_by_label("Secret").check()
    page.get_by_label("Text to type").focus()
    screen.types("7")
    expect(page.get_by_label("Secret")).to_be_checked()
    person.types("x")
    screen.presses("Go back")
    screen.taps("Submit")
    person.taps("Another")
    expect(editor.steps.last).to_contain_text("Another")
    assert screen.stop()[2:] == [
        typed("Name", value="ann", delay_seconds=2),
        *(typed("Code", env="CODE"), tap("Submit"), tap("Another")),
    ]
    assert editor.text.startswith(begun) and "# who" in editor.text and "# below" in editor.text
    effects = [line["effect"] for line in phone.seen.journal[before:] if "effect" in line]
    assert effects == ["ordered ann|7x"]

    recorded = editor.text
    editor.press("Record")
    editor.field("Begin").select_option("end")
    editor.press("Start recording")
    expect(editor.dialog).to_contain_text("CODE is not set")
    editor.press("Cancel")
    screen = Screen(editor, begin="launch")
    assert editor.text == recorded
    frame = page.locator("#display").get_attribute("data-frame")
    stale = {"kind": "tap", "frame": frame} | dict(
        zip("xy", map(str, person.finds("Order")), strict=True)
    )
    screen.taps("Odd")
    send = "wish => ask(display.dataset.operate, {method: 'POST', body: JSON.stringify(wish)})"
    assert page.evaluate(send, stale)["error"].startswith("That did not work: the screen had")
    assert screen.stop()[6:] == [{"do": "launch"}, tap("Odd")]


@pytest.fixture
def site():
    with sites.static() as server:
        yield server


def test_a_browser_is_recorded_by_clicks_and_the_flow_plays(
    edit, page, site, daemon, tmp_path, monkeypatch
):
    editor = edit(f'app = "{site.url}/choices.html"\n')
    screen = Screen(editor)
    screen.taps("Name")
    screen.types("Ann")
    screen.presses("Press Enter")
    screen.taps("Password")
    expect(page.get_by_label("Text to type")).to_have_attribute("type", "password")
    screen.types("hunter22")
    screen.taps("Size", "Large", "Pick one", "Teal", "Ask Ann", "OK", "Far below", "Onward")
    screen.presses("Go back")
    assert screen.stop() == [
        *({"do": "launch"}, typed("Name", value="Ann"), {"do": "key", "key": "Enter"}),
        typed("Password", env="PASSWORD"),
        {"do": "dropdown", "on": {"desc": "Size"}, "label": "Size", "value": "Large"},
        {"do": "dropdown", "on": {"id": "colour"}, "label": "Colour", "value": "Teal"},
        {"do": "tap", "on": {"id": "ask"}, "note": "Ask Ann"},
        *(tap("OK"), tap("Far below"), tap("Onward"), {"do": "back"}),
    ]
    assert "hunter22" not in editor.text + daemon.log.read_text()
    by_clicks, site.notes = site.notes, []
    assert by_clicks == ["enter", "size Large", "colour Teal", "Ann 8", "far"]
    monkeypatch.setenv("PASSWORD", "hunter22")
    assert api.play(editor.path, out=tmp_path / "run").exit_status == 0
    assert site.notes == by_clicks


def test_a_flow_with_variables_is_recorded_and_plays(edit, site, tmp_path):
    editor = edit(f'app = "${{SITE}}/choices.html"\n[variables]\nSITE = "{site.url}"\n')
    screen = Screen(editor)
    screen.taps("Name")
    screen.types("${x}")
    screen.taps("Ask ${x}", "OK")
    screen.stop()
    assert api.play(editor.path, out=tmp_path / "run").exit_status == 0
    assert site.notes == ["${x} 0"] * 2
