"""The flow editor in real Chromium. The file on disk is the judge, and for a play the journal."""

import pytest
import tomli
from playwright.sync_api import expect

from tests.android.test_recording import Person

HOSTILE = "</textarea></title>'\"><img id=planted src=x>{{7*7}}"
FLOW = """# Signs the form
version = 1
app = "org.example.orders"   # the shop

[[step]]
do = "launch"

# By sight
[[step]]
do = "tap"
on = "Sign"
vision = { text = "Sign here", confidence = 98.5, box = [40, 200, 160, 250] }

[[step]]
do = "type"
on = { id = "search1" }
label = "Search"  # twice

[[step]]
do = "type"
on = { id = "search2" }
label = "Search"
value = "cat"
"""


class Editor:
    def __init__(self, page, path):
        self.page, self.path = page, path
        self.dialog = page.get_by_role("dialog")
        self.steps = page.locator(".step")

    @property
    def text(self):
        return self.path.read_bytes().decode()

    @property
    def saved(self):
        return tomli.loads(self.text)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def choose(self, step, item):
        self.press(f"Actions for step {step}")
        self.press(item)

    def add(self, kind):
        self.press("+ Add Variable")
        self.press(kind)

    def field(self, label):
        return self.dialog.get_by_label(label, exact=True)

    def save(self, button="Save"):
        self.press(button)
        expect(self.dialog).to_be_hidden()

    def badges(self, step):
        return self.steps.nth(step - 1).locator(".row .badge")

    def changing(self):
        return self.page.expect_response(lambda response: response.request.method == "POST")


@pytest.fixture
def edit(page, flows, login_url):
    def open_editor(text=FLOW):
        (flows / "flow.toml").write_bytes(text.encode())
        page.goto(login_url("flow.toml"))
        return Editor(page, flows / "flow.toml")

    return open_editor


def test_vision_badge_displays_and_leads_to_the_vision_data(edit):
    editor = edit()
    expect(editor.steps.locator(".badge")).to_have_text(["Vision"])
    editor.choose(2, "View Vision Data")
    shown = ["x 40, y 200, width 120, height 50", "Sign here", "98.5%"]
    expect(editor.dialog.locator("dd")).to_have_text(shown)


def test_global_delay_input_saves_value(edit, page):
    editor, delay = edit(), page.get_by_label("Delay:", exact=True)
    delay.fill("1000000")
    delay.press("Enter")
    expect(delay).to_have_accessible_description("Give a whole number from 0 to 999,999.")
    expect(delay).to_have_value("1000000")
    assert editor.text == FLOW
    delay.fill("1500")
    delay.press("Enter")
    expect(page.locator("#toast")).to_have_text("Saved")
    assert editor.text == FLOW.replace("shop\n", "shop\nglobal_delay_ms = 1500\n")


def test_per_step_delay_dialog_works_and_delay_badge_displays(edit):
    editor = edit()
    editor.choose(3, "Set Delay")
    delay = editor.field("Delay (seconds):")
    expect(editor.dialog).to_contain_text("This delay will execute BEFORE this step runs.")
    delay.fill("3601")
    editor.press("Save")
    expect(editor.dialog.get_by_role("alert").first).to_have_text("Give a number from 0 to 3,600.")
    expect(delay).to_have_value("3601")
    delay.fill("5")
    editor.save()
    expect(editor.badges(3)).to_have_text(["5s"])
    assert editor.text == FLOW.replace("# twice\n", "# twice\ndelay_seconds = 5\n")
    editor.choose(3, "Set Delay")
    delay.fill("0")
    editor.save()
    expect(editor.badges(3)).to_have_count(0)
    assert editor.text == FLOW


def test_loop_start_dropdown_shows_all_steps_and_loop_start_badge_displays(edit, page):
    editor, start = edit(), page.get_by_label("CSV Loop Start:")
    expect(start.locator("option")).to_have_text([f"Loop from Step {n}" for n in (1, 2, 3, 4)])
    expect(editor.badges(1)).to_have_count(0)
    start.select_option(label="Loop from Step 3")
    expect(editor.badges(3)).to_have_text(["Loop Start"])
    assert editor.saved["loop_start"] == 3


def test_add_via_add_variable_works_and_conditional_badge_displays(edit):
    editor = edit()
    editor.add("Conditional Click")
    expect(editor.field("Search Terms")).to_have_value("Allow, Keep")
    expect(editor.field("Timeout")).to_have_value("120")
    expect(editor.field("Interaction Type")).to_have_value("click")
    expect(editor.field("Dropdown Option")).to_be_hidden()
    editor.save()
    expect(editor.badges(5)).to_have_text(["Conditional"])
    added = (
        '\n[[step]]\ndo = "conditional_click"\nterms = ["Allow", "Keep"]\ntimeout_seconds = 120\n'
    )
    assert editor.text == FLOW + added


def test_config_dialog_saves_values(edit):
    editor = edit('[[step]]\ndo = "conditional_click"\ntype = "click"\n')
    editor.choose(1, "Configure Conditional")
    editor.field("Search Terms").fill("Size, Größe")
    editor.field("Timeout").fill("2.5")
    editor.field("Interaction Type").select_option(label="Dropdown")
    editor.press("Save")
    expect(editor.field("Dropdown Option")).to_have_attribute("aria-invalid", "true")
    editor.field("Dropdown Option").fill("Large")
    editor.save()
    plain = {"do": "conditional_click", "terms": ["Size", "Größe"], "timeout_seconds": 2.5}
    assert editor.saved["step"] == [plain | {"type": "dropdown", "value": "Large"}]
    editor.choose(1, "Configure Conditional")
    editor.field("Interaction Type").select_option(label="Click")
    editor.save()
    assert editor.saved["step"] == [plain | {"type": "click"}]


def test_auto_detection_is_a_setting(edit, page):
    editor = edit()
    editor.press("Settings")
    page.get_by_label("Auto-detect").check()
    editor.save()
    assert editor.text == FLOW.replace("shop\n", "shop\nauto_detect = true\n")


def test_position_mapping_handles_duplicates(edit, page, flows):
    (flows / "twins.csv").write_text("Search;Other;search\na;b;c\n")
    (flows / "ragged.csv").write_text("Search,Other\na\n")
    edit()
    page.get_by_label("CSV file").select_option("ragged.csv")
    expect(page.locator("#data")).to_contain_text("ragged.csv: line 2: row 1 is ragged")
    page.get_by_label("CSV file").select_option("twins.csv")
    columns = ['column 1, "Search"', 'column 3, "search"']
    expect(page.locator("#mapping td:last-child")).to_have_text(columns)
    expect(page.locator("#data")).to_contain_text("No step takes: Other")


def test_steps_are_reordered_and_deleted_by_keyboard_and_by_dragging(edit, page):
    text = FLOW.replace("version = 1", "version = 1\nloop_start = 2").replace("\n", "\r\n")
    editor = edit(text)
    page.get_by_label("Actions for step 2").press("Alt+ArrowDown")
    expect(page.get_by_label("Actions for step 3")).to_be_focused()
    expect(editor.badges(3)).to_have_text(["Vision", "Loop Start"])
    assert "# twice\r\n\r\n# By sight\r\n[[step]]" in editor.text
    editor.steps.nth(2).locator(".ordinal").drag_to(editor.steps.nth(1))
    expect(page.get_by_label("Actions for step 2")).to_be_focused()
    assert editor.text == text
    for key in ("ArrowUp", "Enter"):  # the menu's last item
        page.keyboard.press(key)
    expect(editor.steps).to_have_count(3)
    assert "By sight" not in editor.text
    editor.press("Undo")
    expect(editor.steps).to_have_count(4)
    assert editor.text == text


def test_a_change_on_disk_is_never_overwritten(edit):
    editor = edit()
    editor.choose(4, "Edit")
    editor.field("Value").fill("dog")
    elsewhere = FLOW.replace("# By sight", '[[step]]\ndo = "back"\n')
    editor.path.write_text(elsewhere)
    editor.save()
    assert editor.text == elsewhere.replace("cat", "dog")

    editor.choose(5, "Edit")
    editor.field("Value").fill("mine")
    editor.path.write_text(theirs := FLOW.replace("cat", "theirs"))
    editor.press("Save")
    expect(editor.dialog).to_contain_text("changed or removed on disk")
    expect(editor.field("Value")).to_have_value("mine")
    assert editor.text == theirs


def test_a_menu_does_not_stay_open_over_another_step(edit):
    editor = edit()
    editor.press("Actions for step 3")
    editor.path.write_text(FLOW.replace("# By sight", '[[step]]\ndo = "back"\n'))
    expect(editor.steps).to_have_count(5)
    expect(editor.page.locator(".menu[open]")).to_have_count(0)


def test_a_comma_in_a_term_and_an_empty_value_survive_their_forms(edit):
    steps = (
        '{do = "conditional_click", terms = ["Yes, allow"]}, {do = "type", on = "A", value = ""}'
    )
    editor = edit(f"step = [{steps}]")
    editor.choose(1, "Configure Conditional")
    terms = editor.field("Search Terms")
    terms.fill(terms.input_value() + ", OK")
    editor.save()
    editor.choose(2, "Edit")
    editor.field("Secret").fill("WORD")
    editor.save()
    assert editor.saved["step"] == [
        {"do": "conditional_click", "terms": ["Yes, allow", "OK"]},
        {"do": "type", "on": "A", "env": "WORD"},
    ]


def test_a_broken_file_opens_as_text_and_nothing_typed_is_lost(edit, page, flows):
    editor = edit(FLOW.replace('"tap"', '"tapp"'))
    text = page.get_by_label("Text of the flow")
    expect(page.get_by_role("alert").first).to_contain_text("line 10, step 2, do: unknown step")
    text.fill(FLOW + "[")
    editor.press("Save")
    expect(page.get_by_role("alert").first).not_to_contain_text("unknown step")
    expect(text).to_have_value(FLOW + "[")
    text.fill(FLOW)
    editor.press("Save")
    expect(editor.steps).to_have_count(4)

    editor.press("Edit as text")
    text.fill(FLOW + "# mine\n")
    editor.path.write_text(FLOW + "# theirs\n")
    for _ in range(2):
        with editor.changing():
            editor.press("Save")
        expect(editor.dialog).to_contain_text("changed on disk meanwhile")
        page.evaluate("turns")
    assert editor.text.endswith("# theirs\n")
    editor.path.unlink()
    editor.press("Save as a copy")
    expect(page.get_by_role("heading", level=1)).to_have_text("flow-copy.toml")
    assert (flows / "flow-copy.toml").read_text().endswith("# mine\n")


def test_hostile_text_stays_text(edit, page):
    editor = edit()
    editor.choose(4, "Edit")
    for label in ("Target text", "Label", "Value"):
        editor.field(label).fill(HOSTILE)
    editor.save()
    assert editor.saved["step"][3]["value"] == HOSTILE
    quoted = HOSTILE.replace('"', '""')
    content = f'Search,"{quoted}","{quoted}"\na,b,c\n'.encode()
    file = {"name": "<i id=planted>.csv", "mimeType": "text/csv", "buffer": content}
    page.get_by_label("Upload").set_input_files(file)
    expect(page.locator("#mapping")).to_contain_text(HOSTILE)
    expect(editor.steps.nth(3)).to_contain_text(HOSTILE)
    editor.press("Edit as text")
    expect(page.get_by_label("Text of the flow")).to_have_value(editor.text)


def test_record_set_loop_start_attach_csv_play_and_read_the_results(page, flows, login_url, phone):
    editor = Editor(page, flows / "order.toml")
    page.goto(login_url())
    page.get_by_role("link", name="Flows").click()
    editor.press("New flow")
    editor.field("Name").fill("order")
    editor.field("App").fill(phone.package)
    editor.save("Create")

    editor.press("Record")
    editor.save("Start recording")
    expect(page.locator("#recording")).to_contain_text("Use the app")
    person = Person(phone, 0.4)
    person.taps("Order")
    expect(editor.steps.last).to_contain_text("Order")
    person.taps("Name")
    person.types("ann")
    expect(editor.steps.last).to_contain_text('value "ann"')
    person.goes_back()
    person.taps("Submit")
    expect(editor.steps.last).to_contain_text("Submit")
    person.taps("Another")
    expect(editor.steps.last).to_contain_text("Another")
    editor.press("Stop recording")
    expect(page.locator("#recording")).to_be_hidden()
    assert [step["do"] for step in editor.saved["step"]] == ["launch", "tap", "type", "tap", "tap"]

    page.get_by_label("CSV Loop Start:").select_option(label="Loop from Step 3")
    rows = b"Name\nbob\n<b id=planted>\nboom\n"
    page.get_by_label("Upload").set_input_files({"name": "n.csv", "mimeType": "", "buffer": rows})
    expect(page.locator("#mapping")).to_contain_text('column 1, "Name"')
    before = len(phone.seen.journal)
    editor.press("Play")
    results = page.locator("#results")
    expect(results.locator("[data-status]")).to_have_text("running")
    expect(results.locator("[data-status]")).to_have_text("failed")
    expect(results.locator("td .badge")).to_have_text(["passed", "passed", "failed"])
    expect(results).to_contain_text("<b id=planted>")
    expect(editor.steps.nth(1).locator(".tally")).to_have_text("1 passed")
    expect(editor.steps.nth(2).locator(".tally")).to_have_text("3 passed")
    played = phone.seen.journal[before:]
    effects = [line["effect"] for line in played if "effect" in line]
    assert effects == ["ordered bob|", "ordered <b id=planted>|"]
    assert sum(line.get("label") == "Order" for line in played) == 1

    results.get_by_role("link", name="Job").click()
    expect(page.locator("#findings")).to_contain_text("no such order")
    expect(page.locator("#played-steps")).to_contain_text("Steps of row 3")


NEWER_KINDS = """tags = ["smoke"]
[variables]
CITY = "Rome"  # a default
PIN = { env = "PIN" }

[[step]]
do = "run"
flow = "parts/login.toml"
with = { USER = "ann" }

[[step]]
do = "repeat"
times = 2

[[step.then]]
do = "if"
on = { pattern = 'More.*', below = { text = "${CITY}", exact = true } }

[[step.then.then]]  # the innermost
do = "tap"
on = "More"
hover = true

[[step]]
do = "swipe"
on = { percent = [50, 80] }
to = { percent = [50, 20.5] }

[[step]]
do = "expect"
on = { contains = "Dark", checked = true, holds = ["a", { id_pattern = "b.*" }], nth = -1 }
exact = true
"""


def test_subflows_blocks_and_relative_targets_are_shown_kept_and_saved(edit):
    editor = edit(NEWER_KINDS)
    shown = ["parts/login.toml", "2 times", "percent [50.0, 20.5]", "(checked)"]
    expect(editor.steps).to_contain_text(shown)
    wanted = tomli.loads(NEWER_KINDS)
    for number, step in enumerate(wanted["step"], start=1):
        editor.choose(number, "Edit")
        editor.dialog.locator("summary").click()
        editor.field("Note").fill(step.setdefault("note", f"Step {number}"))
        editor.save()
    assert editor.saved == wanted and "# the innermost" in editor.text
