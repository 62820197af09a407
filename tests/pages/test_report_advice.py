"""What report.html tells its reader to do, done just as it says."""

import os
import shlex
import subprocess
import tomllib

import pytest
from playwright.sync_api import expect

from tapwalk import api
from tapwalk.runs.goto import plan_trip
from tests import harness, sites
from tests.apps.ways import LONG

DEVICE = f"virtual:{harness.app_path('ways')}"
SETTINGS = ["explore.start=ways://offer", 'guard.deny=[{text="Archive"}]']
LIST = """from tapwalk_plugins.phone.kit import App, List, Page, Row
app = App("org.example.rows")
app.screens["home"] = lambda ui: Page("Items", List([Row(f"Item {n}", "item") for n in range(8)]))
app.screens["item"] = lambda ui: Page("One item")
"""
TWINS = """from tapwalk_plugins.phone.kit import App, Button, Page, effect, store
app = App("org.example.twins")
app.screens["home"] = lambda ui: Page("Databases", *(
    Button("Delete", [effect(name), store(**{name: "gone"})], id="delete")
    for name in ("scratch", "production") if name not in ui.data
))
"""
ELSEWHERE = """from tapwalk_plugins.phone.kit import App, Button, Page, Switch, Text, store
app = App("org.example.elsewhere")
app.screens |= {
    "home": lambda ui: Page("Home", *(Button(n.title(), n) for n in ("cart", "shop", "more")),
        Button("Lab", "lab") if ui.data.get("beta") else None),
    "cart": lambda ui: Page("Cart", Button("Details", "details") if ui.data.get("apple") else None),
    "shop": lambda ui: Page("Shop", Button("Pick apple", store(apple=True)),
        Button("To the cart", "cart") if ui.data.get("apple") else Button("See the cart", "cart")),
    "more": lambda ui: Page("More", Button("Options", "options")),
    "options": lambda ui: Page("Options", Switch("Beta")),
    "details": lambda ui: Page("Details", Text("An apple")),
    "lab": lambda ui: Page("Lab", Text("Flasks")),
}
"""
PIN_PAD = """from tapwalk_plugins.phone.kit import Across, App, Button, Page, crash, remember
app = App("org.example.pin")
def home(ui):
    if (typed := ui.memory.get("pin", "")) == "7294":
        return Page("Inside", Button("Boom", crash("java.lang.Error: boom")))
    keys = [Button(key, remember(pin=typed + key), id=f"key{key}") for key in "1234567890"]
    return Page("Enter your PIN", *(Across(*keys[n : n + 3]) for n in range(0, 10, 3)))
app.screens["home"] = home
"""
LOCKED = """from tapwalk_plugins.phone.kit import App, Button, Page, TextField
app = App("org.example.door")
app.screens["door"] = lambda ui: Page("Door", TextField("Word", password=True),
    Button("Continue", "inside" if ui.text("word") else None))
app.screens["inside"] = lambda ui: Page("Inside")
"""
WIDE = """from tapwalk_plugins.phone.kit import App, Button, List, Page
app, names = App("org.example.wide"), [f"Topic {letter}" for letter in "ABCDEFGHIJKLMNOPQRSTUVWX"]
app.screens["home"] = lambda ui: Page("Topics", List([Button(name, name) for name in names]))
app.screens |= {name: lambda ui, name=name: Page(name) for name in names}
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """It has been moved since its report was written, to a name that a shell would split."""
    folder = tmp_path_factory.mktemp("advice")
    more = ["explore.screenshots=true", "findings.replay=true", "permissions.default=deny"]
    harness.explore(folder / "first run", "ways", *SETTINGS, *more)
    return harness.Explored((folder / "first run").rename(folder / "it's moved"))


@pytest.fixture
def report(page, run):
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto("about:blank")
    page.goto((run.folder / "report.html").as_uri())
    return page


def pasted(command, folder):
    """Run it in a shell that is in another folder, and has no tapwalk on its PATH."""
    path = os.environ["PATH"] if command.startswith("tapwalk ") else os.defpath
    shell = {"shell": True, "cwd": folder, "env": os.environ | {"PATH": path}}
    return subprocess.run(command, capture_output=True, text=True, **shell)


def panel_of(page, name):
    page.locator(".node", has=page.locator(f"title:text-is('{name}')")).dispatch_event("click")
    expect(page.locator("#screen h3")).to_have_text(name)
    return page.locator("#screen")


@pytest.mark.parametrize(
    ("screen", "step"),
    [
        ("Thanks", 'type into "Name": “'),
        ("Extras", 'switch on "Show extras"'),
        ("Lab", 'On Options, switch on "Experiments"'),
        ("Offer", "Open ways://offer"),
    ],
)
def test_the_way_there_has_every_step_and_its_command_arrives(report, tmp_path, screen, step):
    panel = panel_of(report, screen)
    expect(panel.locator(".way")).to_contain_text(step)
    command = panel.locator(".command code").text_content()
    went = pasted(f"{command} --device {DEVICE} --write way.toml", tmp_path)
    assert went.returncode == 0 and f"Now on {screen}." in went.stderr
    steps = tomllib.loads((tmp_path / "way.toml").read_text())["step"][:-1]
    notes = [each["note"] for step in steps for each in step.get("then", [step])]
    shown = panel.locator(".way li").all_text_contents()
    assert all(line.startswith(note) for line, note in zip(shown, notes, strict=True))


def test_the_replay_command_crashes_the_app_as_it_is_pasted(report, tmp_path):
    (tmp_path / "tapwalk.toml").write_text('[permissions]\nallow = ["camera"]\n')
    played = pasted(report.locator(".finding .command code").text_content(), tmp_path)
    (folder,) = (tmp_path / "runs").iterdir()
    assert played.returncode == 1 and "crash" in harness.Explored(folder).visited


def test_a_findings_steps_are_pictures_with_the_control_outlined(report, run):
    stills = report.locator(".film .still")
    expect(report.locator(".film li").nth(2)).to_contain_text('On Options, tap "Scan"')
    tap = next(line for line in run.journal if line.get("label") == "Scan")
    box = {k: int(stills.nth(1).locator("rect").get_attribute(k)) for k in ("y", "height")}
    assert box["y"] < tap["y"] < box["y"] + box["height"]
    sources = [each.get_attribute("src") for each in stills.locator("img").all()]
    assert len(set(sources)) == len(sources) > 1 and all("/step-" in each for each in sources)
    stills.first.click()
    report.keyboard.press("ArrowRight")
    expect(report.locator("#viewer p")).to_have_text('3. On Options, tap "Scan"')
    assert (
        report.locator("#viewer img").evaluate("i => i.decode().then(() => i.clientHeight)") > 500
    )


def guarded_effects(run):
    return {effect for effect in run.effects if not effect.startswith("permission")}


def remedy_for(page, label):
    row = page.locator(".paged.cures tr", has=page.get_by_text(label, exact=True))
    return row.locator(".command code").text_content()


def test_each_rule_frees_its_own_control_and_no_other(report, tmp_path):
    labels = ["wipe all", f"{LONG[:59]}…", "Delete"]
    (tmp_path / "rules.toml").write_text("".join(remedy_for(report, each) for each in labels))
    _, lifted = shlex.split(remedy_for(report, "Archivé"))
    settings = harness.settings_with(*SETTINGS, lifted).with_file(tmp_path / "rules.toml")
    api.explore(device=DEVICE, out=tmp_path / "again", settings=settings)
    assert guarded_effects(harness.Explored(tmp_path / "again")) == {
        "by id",
        "cut label",
        "delete",
        "denied",
    }


def test_a_rule_can_quote_the_label_that_the_report_shows(run, tmp_path):
    assert not guarded_effects(run)
    rules = f'guard.allow=[{{text="wipe all"}}, {{text="{LONG[:59]}…"}}]'
    again = harness.explore(tmp_path, "ways", *SETTINGS, rules)
    assert guarded_effects(again) == {"by id", "cut label"}


def test_a_rule_for_one_of_two_twins_does_not_pass_to_the_other(page, tmp_path):
    (app := tmp_path / "app.py").write_text(TWINS)
    first = harness.explore(tmp_path / "first", app)
    page.goto((first.folder / "report.html").as_uri())
    rule = page.locator(".paged.cures .command code").first.text_content()
    (tmp_path / "rule.toml").write_text(rule)
    settings = harness.settings_with("explore.keep_going=true", "explore.max_actions=25")
    settings = settings.with_file(tmp_path / "rule.toml")
    api.explore(device=f"virtual:{app}", out=tmp_path / "second", settings=settings)
    assert harness.Explored(tmp_path / "second").effects == ["scratch"]


@pytest.mark.parametrize("screen", ["Details", "Lab"])
def test_the_way_repeats_what_the_run_did_on_another_screen(tmp_path_factory, screen):
    folder = tmp_path_factory.getbasetemp() / "elsewhere"
    if not folder.exists():
        folder.mkdir()
        (folder / "app.py").write_text(ELSEWHERE)
        harness.explore(folder / "run", folder / "app.py")
    (folder / "way.toml").write_text(plan_trip(folder / "run", screen).flows[0].source.text)
    played = api.play(
        folder / "way.toml", device=f"virtual:{folder / 'app.py'}", out=folder / screen
    )
    assert played.exit_status == 0


def test_a_way_that_types_a_secret_does_not_show_it(tmp_path):
    (app := tmp_path / "app.py").write_text(LOCKED)
    rule = 'guard.allow=[{screen="Door"}]'
    run = harness.explore(tmp_path / "run", app, rule, "inputs.values.word=sesame42")
    page = (run.folder / "report.html").read_text()
    assert "inside" in run.visited and "type into &#34;Word&#34;" in page and "sesame42" not in page


def test_no_picture_outlines_a_key_of_a_pin(tmp_path, monkeypatch):
    monkeypatch.setenv("PIN", "7294")
    (app := tmp_path / "app.py").write_text(PIN_PAD)
    steps = [{"do": "launch"}, {"do": "keypad", "env": "PIN"}, {"do": "tap", "on": "Boom"}]
    flow = harness.flow_file(tmp_path, *steps)
    report = api.play(flow, device=f"virtual:{app}", out=tmp_path / "run")
    assert [bool(frame.box) for frame in report.findings[0].frames] == [False, False, True]
    assert "reads PIN from" in report.needed_to_replay(report.findings[0])


def test_a_limit_is_lifted_by_its_setting(page, tmp_path):
    (app := tmp_path / "app.py").write_text(LIST)
    first = harness.explore(tmp_path / "first", app, "limits.alike_rows=2")
    page.goto((first.folder / "report.html").as_uri())
    row = page.locator("#held-back + .card tr", has_text="2 rows in a row")
    _, lifted = shlex.split(row.locator("code").text_content())
    second = harness.explore(tmp_path / "second", app, lifted)
    rows = {f"Item {n}" for n in range(8)}
    assert not rows <= set(first.touched()) and rows <= set(second.touched())


def test_fit_shows_the_pictures_of_a_wide_map_on_a_phone(page, tmp_path):
    (app := tmp_path / "app.py").write_text(WIDE)
    harness.explore(tmp_path / "run", app, "explore.second_pass=false")
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto((tmp_path / "run" / "report.html").as_uri())
    assert page.locator(".node image:not([href])").count()
    page.get_by_role("button", name="Fit").click()
    expect(page.locator(".node image:not([href])")).to_have_count(0)


def test_a_secure_screen_says_why_it_is_drawn(report):
    panel = panel_of(report, "Vault")
    expect(panel.locator(".why-drawn")).to_contain_text("marks a screen as secure")
    assert panel.locator("img").get_attribute("src").startswith("data:image/svg")
    expect(panel_of(report, "Home").locator(".why-drawn")).to_have_count(0)


def test_on_a_phone_the_search_shows_its_count(report):
    report.set_viewport_size({"width": 320, "height": 640})
    report.reload()
    report.get_by_label("Find a screen").fill("ARCHIVE")
    count = report.locator(".map-tools output")
    expect(count).to_contain_text("1 found")
    assert count.evaluate("each => each.clientWidth >= each.scrollWidth && each.clientWidth > 0")
    report.keyboard.press("Enter")
    expect(report.locator("#screen li.found")).to_contain_text("Archivé")
    assert report.evaluate("document.documentElement.scrollWidth") == 320


def test_the_control_that_was_searched_for_is_in_sight_on_a_long_page(page, tmp_path):
    (tmp_path / "index.html").write_text(
        "<meta charset=utf-8><title>Long</title><h1>Long</h1><p style='height:3500px'>Text</p>"
        "<button>Résumé</button>"
    )
    with sites.static(tmp_path) as site:
        settings = harness.settings_with("explore.screenshots=true", "explore.max_actions=3")
        api.explore(site.url, out=tmp_path / "run", settings=settings)
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto((tmp_path / "run" / "report.html").as_uri())
    page.get_by_label("Find a screen").fill("resume")
    page.keyboard.press("Enter")
    expect(page.locator("#screen rect.found")).to_be_in_viewport(ratio=0.9)


def test_a_play_names_its_failed_rows_and_shows_the_app_before_a_crash(page, tmp_path):
    (tmp_path / "in.csv").write_text("Row\nJoin\n\nNothing\nOptions\n")
    scan = {"do": "tap", "on": "Scan", "optional": True, "timeout_seconds": 0}
    steps = [{"do": "launch"}, {"do": "tap", "label": "Row", "timeout_seconds": 0}, scan]
    flow = harness.flow_file(tmp_path, *steps, answer_permissions=True)
    settings = harness.settings_with("explore.screenshots=true", "permissions.default=deny")
    api.play(flow, device=DEVICE, csv=tmp_path / "in.csv", out=tmp_path / "r", settings=settings)
    page.goto((tmp_path / "r" / "report.html").as_uri())
    links = page.locator("#verdict a[href^='#row']")
    expect(links).to_have_text(["Row 2 (line 4 of in.csv)", "Row 3 (line 5 of in.csv)"])
    expect(page.locator(".finding > summary")).to_contain_text("on Options, in row 3 (line 5")
    assert page.locator(".film .still rect").count() == 2
    links.last.click()
    expect(page.locator("#row-3 li.failed")).to_be_visible()
    assert not page.locator("#row-3 img").count() and page.locator("#row-2 img").count()
