"""The flow editor in real Chromium. The file on disk is the judge, and for a play the journal."""

import re

import tomli
from playwright.sync_api import expect

from tests.android.test_recording import Person
from tests.pages.editor import FLOW, Editor

HOSTILE = "</textarea></title>'\"><img id=planted src=x>{{7*7}}"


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
    expect(page.locator("#mapping td:nth-child(3)")).to_have_text(columns)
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
    editor.press("Undo: Delete Tap Sign")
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

    editor.choose(3, "Edit")
    editor.field("Value").fill("eve")
    editor.save()
    expect(results.locator("[data-status]")).to_have_text("out of date")
    expect(page.locator("main")).not_to_contain_text("passed")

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


def test_undo_is_named_has_many_levels_and_survives_other_changes(edit, page):
    editor = edit()
    editor.choose(3, "Set Delay")
    editor.field("Delay (seconds):").fill("5")
    editor.save()
    editor.choose(2, "Delete")
    expect(editor.steps).to_have_count(3)
    assert "By sight" not in editor.text

    def with_theirs(text):
        return text.replace("cat", "dog") + '\n[[step]]  # theirs\ndo = "back"\n'

    editor.path.write_text(with_theirs(editor.text))
    page.reload()
    editor.press("Undo: Delete Tap Sign")
    editor.press("Undo: Set the delay of Type Search")
    expect(page.locator("#undo")).to_be_disabled()
    expect(page.locator("#undo")).to_be_focused()
    assert editor.text == with_theirs(FLOW)
    page.keyboard.press("Control+Shift+z")
    expect(editor.badges(3)).to_have_text(["5s"])

    editor.path.write_text(theirs := editor.text.replace("seconds = 5", "seconds = 9"))
    editor.press("Undo: Set the delay of Type Search")
    expect(page.locator("#toast")).to_contain_text("is now in flow-earlier.toml")
    assert editor.text == theirs
    assert editor.path.with_name("flow-earlier.toml").read_text() == with_theirs(FLOW)


def test_each_tab_undoes_its_own_changes(edit, page, chromium, login_url):
    editor = edit()
    editor.choose(2, "Delete")
    expect(editor.steps).to_have_count(3)
    with chromium.new_page() as tab:
        tab.goto(login_url("flow.toml"))
        expect(tab.locator("#undo")).to_be_disabled()
        Editor(tab, editor.path).choose(1, "Delete")
        expect(editor.steps).to_have_count(2)
    editor.press("Undo: Delete Tap Sign")
    expect(editor.steps).to_have_count(3)
    assert "By sight" in editor.text and "launch" not in editor.text
    editor.press("History")
    editor.press("Undo: Delete Launch")
    expect(editor.steps).to_have_count(4)
    assert editor.text == FLOW


def test_an_encoding_is_for_one_file_and_the_first_rows_show(edit, page, flows):
    (flows / "old.csv").write_bytes("Search,Word\nZoë,hunter22\nb,x\nc,x\nd,x\n".encode("cp1252"))
    (flows / "new.csv").write_text("Search,Word\nJosé,hunter22\n")
    editor = edit(FLOW + '\n[[step]]\ndo = "type"\nlabel = "Word"\nenv = "WORD"\n')
    file, encoding = page.get_by_label("CSV file"), page.get_by_label("Encoding")
    cells = page.locator("#mapping .cells p")
    file.select_option("old.csv")
    expect(page.locator("#data")).to_contain_text("it is not UTF-8")
    encoding.select_option("cp1252")
    expect(cells).to_have_text(["Zoë", "b", "c", *["•••"] * 3])
    file.select_option("new.csv")
    expect(cells).to_have_text(["José", "•••"])
    expect(encoding).to_have_value("utf-8")
    assert "hunter22" not in page.content()

    encoding.select_option("cp1252")
    expect(cells.first).to_have_text("JosÃ©")
    editor.press("Play")
    expect(page.locator("#toolbar")).to_contain_text("new.csv is UTF-8, and cp1252 garbles it")
    upload = {"name": "up.csv", "mimeType": "", "buffer": "Search\nÅsa\n".encode()}
    page.get_by_label("Upload").set_input_files(upload)
    expect(cells).to_have_text(["Åsa"])
    expect(page.locator(".fault:visible")).to_have_count(0)


def test_the_first_rows_follow_a_variable_into_blocks_and_subflows(edit, page, flows):
    (flows / "rows.csv").write_text("first,second,city\nhunter22,4711,Rome\n")
    (flows / "part.toml").write_text(
        'variables = {word = "", city = ""}\nstep = [{do = "type", on = "City", value = "${city}"},'
        ' {do = "type", on = "Password", value = "${word}"}]'
    )
    edit(
        'variables = {first = "", second = ""}\n'
        'step = [{do = "run", flow = "part.toml", with = {word = "${first}"}},'
        ' {do = "if", on = "Locked", then = [{do = "keypad", value = "${second}"}]}]'
    )
    page.get_by_label("CSV file").select_option("rows.csv")
    expect(page.locator("#mapping .cells p")).to_have_text(["•••", "•••", "Rome"])


def test_a_play_is_out_of_date_once_a_subflow_changes(edit, page, flows, phone):
    (flows / "part.toml").write_text('step = [{do = "launch"}]')
    editor = edit(f'app = "{phone.package}"\nstep = [{{do = "run", flow = "part.toml"}}]')
    editor.press("Play")
    expect(page.locator("#results [data-status]")).to_have_text("passed")
    (flows / "part.toml").write_text('step = [{do = "launch"}, {do = "tap", on = "Nothing"}]')
    expect(page.locator("#results [data-status]")).to_have_text("out of date")


def test_a_fault_keeps_the_case_of_its_cause(edit):
    editor = edit('step = [{do = "key", key = "Enter"}]')
    editor.choose(1, "Edit")
    editor.dialog.locator("[name=key]").fill("zzz")
    editor.press("Save")
    expect(editor.dialog).to_contain_text("Not saved: there is no key called zzz.")


def test_a_refused_choice_and_an_old_error_do_not_stay(edit, page, flows):
    (flows / "rows.csv").write_text("Search,Other\na\n")
    editor, start = edit(), page.get_by_label("CSV Loop Start:")

    def change_on_disk_first(route):
        editor.path.write_text(FLOW + "# theirs\n")
        route.continue_()

    page.route("**/changes/loop-start*", change_on_disk_first, times=1)
    start.select_option("3")
    expect(start).to_have_accessible_description(re.compile("changed on disk meanwhile"))
    expect(start).to_have_value("1")

    page.get_by_label("CSV file").select_option("rows.csv")
    editor.press("Play")
    expect(page.locator("#toolbar")).to_contain_text("row 1 is ragged")
    (flows / "rows.csv").write_text("Search,Other\na,b\n")
    expect(page.locator(".fault:visible")).to_have_count(0)


def test_deleting_keeps_the_header_and_the_focus(edit, page):
    editor = edit("# About it\n" + "\n".join(['[[step]]\ndo = "back"\n'] * 3))
    for step, then_focused in [(3, "Actions for step 2"), (1, "Actions for step 1")]:
        editor.choose(step, "Delete")
        expect(page.get_by_label("Actions for step")).to_have_count(2 if step == 3 else 1)
        expect(page.get_by_label(then_focused)).to_be_focused()
    editor.choose(1, "Delete")
    expect(page.locator("#add")).to_be_focused()
    assert editor.text.strip() == "# About it"


def test_a_flow_that_is_made_is_listed(edit, page, flows):
    editor = edit()
    page.get_by_role("link", name="Flows").click()
    editor.press("New flow")
    editor.field("Name").fill(".hidden/one")
    editor.press("Create")
    expect(editor.dialog).to_contain_text("A flow in .hidden would not be listed")
    editor.field("Name").fill("~/one")
    editor.press("Create")
    expect(editor.dialog).to_contain_text("with no ~ at its start")
    assert [path.name for path in flows.iterdir()] == ["flow.toml"]
    editor.field("Name").fill("a/b/c/d/e/one")
    editor.save("Create")
    page.get_by_role("link", name="Flows").click()
    expect(page.locator("main li a")).to_have_text(["flow.toml", "a/b/c/d/e/one.toml"])


def test_the_marks_of_a_play_follow_the_edits(edit, page, phone):
    waiting = '{do = "conditional_click", terms = ["Nothing"], timeout_seconds = 600}'
    editor = edit(
        f'app = "{phone.package}"\nstep = [{{do = "launch"}}, {{do = "wait"}}, {waiting},'
        ' {do = "back"}]'
    )
    device = page.get_by_label("Device:")
    device.fill("misspelt")
    editor.press("Play")
    expect(device).to_have_accessible_description(re.compile("misspelt"))
    device.fill("")
    editor.press("Play")
    playing = page.locator(".step[aria-current]")
    expect(playing).to_contain_text("Nothing")
    editor.choose(2, "Delete")
    expect(editor.steps).to_have_count(3)
    expect(playing).to_contain_text("Nothing")
    editor.choose(2, "Delete")
    expect(playing).to_have_count(0)
    editor.press("Stop")
    expect(page.locator("#results [data-status]")).to_have_text("out of date")
