"""Targets, variables, subflows and folders, judged by what the app was sent."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from tapwalk import api
from tapwalk.flows import finder
from tapwalk.flows.file import load_flow
from tapwalk.flows.target import Target
from tapwalk.flows.variables import escaped, filled_in
from tapwalk.ui.element import controls_of
from tests import harness
from tests.harness import files_holding, flow_file, tapwalk

DEVICE = f"virtual:{harness.app_path('tricky')}"
LAUNCH = {"do": "launch"}


def tap(on, **keys):
    return {"do": "tap", "on": on, **keys}


def expect(on, **keys):
    return {"do": "expect", "on": on, **keys}


def play(flow, out, *settings, **options):
    report = api.play(
        flow, device=DEVICE, out=out, settings=harness.settings_with(*settings), **options
    )
    return report, harness.Explored(out)


TYPE_CODE = {"do": "type", "on": {"id": "box0"}}
NAME = {"do": "type", "on": "Name"}
# By name: the page, the steps, and either what the app must get or what the failure must say.
CASES = {
    **{
        f"bar {n}": (
            "Bar",
            [{"do": "scroll_to", "on": f"Entry {n}"}, tap(f"Entry {n}")],
            [f"entry {n}"],
        )
        for n in (13, 14, 15)
    },
    "boxes": ("Code", [TYPE_CODE | {"value": "4829"}], ["code 4829"]),
    "too few boxes": ("Code", [TYPE_CODE | {"value": "48291"}], 'kept only "4"'),
    "second list": (
        "Shelves",
        [{"do": "scroll_to", "on": "Book 7", "direction": "right"}, tap("Book 7")],
        ["Book 7"],
    ),
    "swipe": (
        "Shelves",
        [{"do": "swipe", "on": "Book 1", "direction": "left"}, expect("Book 0", absent=True)],
        [],
    ),
    "link": ("Terms", [tap("house rules")], ["house rules"]),
    "no link": ("Terms", [tap("Please read")], "looked for"),
    "toast": (
        "Order",
        [
            tap("Sync"),
            expect("Could not reach the server"),
            expect("reach the server", absent=True),
        ],
        [],
    ),
    "unwanted toast": ("Order", [tap("Sync"), expect("the server", absent=True)], "a toast said"),
    "toast that only mentions it": ("Order", [tap("Sync"), expect("server")], "looked for"),
    "empty value": ("Order", [expect({"id": "state"}, value="", exact=True)], 'shows "Not paid"'),
    "no focus": ("Form", [{"do": "type", "value": "x", "append": True}], "no field has the focus"),
    "own variable": (  # an earlier flow has copied into it
        "Form",
        [
            {"do": "run", "with": {"copied": "mine"}, "then": [NAME | {"value": "${copied}"}]},
            tap("Send"),
        ],
        ["mine|"],
    ),
    "under a sheet": ("Sheet", [tap("Entry 9")], ["entry 9"]),
    "old toast": (
        "Order",
        [tap("Sync"), tap("Edit"), expect({"contains": "the server"})],
        "looked for",
    ),
    "exact value": (
        "Order",
        [expect({"id": "state"}, value="Paid", exact=True)],
        'shows "Not paid"',
    ),
    "exact text": ("Order", [expect({"text": "Paid", "exact": True})], "looked for"),
    "states": (
        "Order",
        [expect({"text": "Ship", "enabled": False}), expect({"text": "Gift", "checked": True})],
        'step 4, expect "Gift" (checked): looked for "Gift" (checked) for 0 s on Order, but it',
    ),
    "relative": (
        "Order",
        [
            tap({"text": "Edit", "right_of": {"contains": "kie"}}),
            tap({"pattern": "e.*t", "nth": -2}),
        ],
        ["Kiel", "Rome"],
    ),
    "repeat": (
        "Order",
        [
            {
                "do": "repeat",
                "on": "Next",
                "then": [{"do": "if", "on": "Nope", "absent": True, "then": [tap("Next")]}],
            }
        ],
        ["next"] * 3,
    ),
    "a crash is never optional": (
        "Order",
        [{"do": "run", "optional": True, "retries": 2, "then": [tap("Boom")]}],
        "the app failed",
    ),
    "copy": (
        "Order",
        [
            {"do": "copy", "on": {"id": "number"}},
            *({"do": "back"}, tap("Form"), NAME | {"value": "No. "}),
            *(
                NAME | {"value": "${copied}$${x}!!", "append": True},
                NAME | {"do": "erase", "characters": 2},
            ),
            tap("Send"),
        ],
        ["No. A-4821${x}|"],
    ),
    "no variables": ("Form", [NAME | {"value": "${x}"}, tap("Send")], ["${x}|"]),
    "clear": (
        "Form",
        [
            tap("Send"),
            {"do": "clear_data"},
            LAUNCH,
            tap("Form"),
            expect("Sent before", absent=True),
        ],
        ["|"],
    ),
    "upload": (
        "Form",
        [{"do": "upload", "on": "Attach", "file": "../cv.txt"}],
        ["attached tapwalk-sample-cv.txt"],
    ),
    "no chooser": (
        "Form",
        [{"do": "upload", "on": "Name", "file": "../cv.txt"}],
        "no file chooser",
    ),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Every case as one flow of a folder, so that one phone plays them all."""
    root = tmp_path_factory.mktemp("folder")
    (root / "cv.txt").write_text("Ann")
    for name, (page, steps, _) in CASES.items():
        flow_file(root / "flows", LAUNCH, tap(page), *steps, name=f"{name}.toml", timeout_seconds=0)
    report, run = play(root / "flows", root / "run")
    effects = []
    for line in run.journal:
        effects += [[]] if line["event"] == "launch" else []
        effects[-1:] = [[*each, *filter(None, [line.get("effect")])] for each in effects[-1:]]
    names = [row.cells[0].removesuffix(".toml") for row in report.rows]
    del effects[names.index("clear") + 1]  # it launches the app twice
    return dict(zip(names, zip(report.rows, effects, strict=True), strict=True))


@pytest.mark.parametrize("name", CASES)
def test_a_step_passes_only_if_the_app_got_it(name, folder):
    (row, effects), wanted = folder[name], CASES[name][2]
    if isinstance(wanted, str):
        assert row.verdict == "failed" and wanted in f"step {row.step}, {row.message}"
    else:
        assert (row.verdict, row.message, effects) == ("passed", "", wanted)


def test_a_subflow_takes_variables_and_its_finding_replays_without_it(tmp_path, monkeypatch):
    monkeypatch.setenv("WORD", "hunter2secret")
    typing = [
        NAME | {"value": "${WHO} of ${CITY}"},
        {"do": "type", "on": "Password", "value": "${PW}"},
    ]
    defaults = {"WHO": "nobody", "CITY": "nowhere", "PW": {"env": "WORD"}}
    flow_file(tmp_path / "parts", *typing, tap("Send"), name="send.toml", variables=defaults)
    flow = flow_file(
        tmp_path,
        *(
            LAUNCH,
            tap("Form"),
            {"do": "run", "flow": "parts/send.toml", "with": {"WHO": "Dr ${GUEST}"}},
        ),
        *({"do": "screenshot", "name": "../${CITY}"}, LAUNCH, tap("Order"), tap("${BUTTON}")),
        variables={"GUEST": {}, "CITY": {"label": "Home town"}, "BUTTON": "Sync"},
    )
    (tmp_path / "rows.csv").write_text("home town,button\nRome,Gift\nKiel,Boom\n")
    given = ("flows.variables.GUEST=Ng", "explore.screenshots=true")
    report, run = play(flow, tmp_path / "run", *given, csv=tmp_path / "rows.csv")
    assert run.effects == [f"Dr Ng of {city}|hunter2secret" for city in ("Rome", "Kiel")]
    assert [row.cells for row in report.rows] == [("Rome", "Gift"), ("Kiel", "Boom")]
    assert (run.folder / "screenshots" / "-Kiel-2.jpg").exists()
    assert not files_holding(run.folder, "hunter2secret")
    (tmp_path / "parts" / "send.toml").unlink()
    (found,) = report.findings
    again, replay = play(run.folder / "findings" / f"{found.id}.toml", tmp_path / "again")
    assert replay.effects == run.effects[1:] and again.findings[0].id == found.id


def test_a_folder_is_played_by_tags_into_one_junit_file(tmp_path):
    flows, login = tmp_path / "flows", {"do": "run", "flow": "../open.toml"}
    flow_file(flows, LAUNCH, tap("Order"), name="open.toml")
    for name, on, tags in [
        ("a", "Sync", ["smoke"]),
        ("b", "Nope", ["smoke"]),
        ("c", "Boom", ["slow"]),
    ]:
        flow_file(flows / "shop", login, tap(on), name=f"{name}.toml", tags=tags, timeout_seconds=0)
    (flows / "tapwalk.toml").write_text("[flows]\ntimeout_s = 1")
    assert len(tapwalk("play", flows, "--dry-run", "--json").json["flows"]) == 3
    assert "no flow has the tag smok" in tapwalk("play", flows, "--tag=smok").stderr
    result = tapwalk(
        "play", flows, "--skip-tag=slow", "--device", DEVICE, "--out", tmp_path / "run"
    )
    cases = etree.parse(tmp_path / "run" / "junit.xml").iter("testcase")
    assert {case.get("name"): len(case) for case in cases} == {"shop/a.toml": 0, "shop/b.toml": 1}
    assert result.returncode == 1 and "1 of 2 flows did not pass" in result.stdout


@pytest.mark.parametrize(
    ("step", "top", "message"),
    [
        (
            tap("${CTY}"),
            {"variables": {"CITY": "x"}},
            "line 2, step 1: there is no variable called CTY. Did you mean CITY?",
        ),
        (tap("${CITY}"), {"variables": {"CITY": {}}}, "CITY has no value: Give it with --var"),
        (tap("${A}"), {"variables": {"A": {"env": "NOT_SET"}}}, "NOT_SET is not set"),
        (tap("${A}"), {"variables": {"A": "${A}"}}, "there is no variable called A"),
        ({"do": "run", "flow": "flow.toml"}, {}, "flow.toml would run itself for ever"),
        ({"do": "run", "flow": "gone.toml"}, {}, "step 1, flow: there is no file"),
        ({"do": "upload", "on": "A", "file": "gone.pdf"}, {}, "file: there is no file"),
        (
            tap({"text": "A", "below": {"txt": "B"}}),
            {},
            "on.below.txt: unknown key. Did you mean text?",
        ),
        (tap({"pattern": "("}), {}, "not a regular expression"),
    ],
)
def test_a_fault_is_named_before_a_device_is_touched(step, top, message, tmp_path):
    with pytest.raises(api.InputError) as raised:
        api.play(flow_file(tmp_path, step, **top), device="virtual:none", out=tmp_path / "run")
    assert message in str(raised.value)


def test_subflows_that_multiply_are_refused(tmp_path):
    flow_file(tmp_path, LAUNCH, name="0.toml")
    for n in range(1, 12):
        last = flow_file(tmp_path, *[{"do": "run", "flow": f"{n - 1}.toml"}] * 10, name=f"{n}.toml")
    with pytest.raises(api.InputError, match="a flow may have 50,000 steps"):
        load_flow(last)


@given(st.text("${}a."), st.text("${}a."))
def test_a_value_is_put_in_once_and_an_escaped_text_is_kept(text, value):
    assert filled_in("${a}", lambda _: value) == value
    assert filled_in(escaped(text), lambda _: "?") == text


def test_every_printed_label_finds_a_control_that_has_it(corpus):
    for app in sorted((corpus / "apps").iterdir()):
        for _, shown in list(api.read_screens(app))[::8]:
            controls = controls_of(shown)
            for label in {each.label for each in controls if each.node.bounds.area > 0}:
                found = finder.find(Target(text=label), shown, finder.Want.CONTROL)
                owners = {each.node for each in controls if each.label == label}
                assert owners & {*found, *map(finder.control_of, found)}, (app.name, label)


def test_a_variable_that_is_named_like_a_secret_is_one_in_any_field(tmp_path):
    steps = [LAUNCH, tap("Form"), NAME | {"value": "${KEY}"}]
    flow = flow_file(tmp_path, *steps, variables={"USER_PASS": {}, "KEY": "x${USER_PASS}"})
    with pytest.raises(api.InputError, match="cannot give the secret USER_PASS"):
        play(flow, tmp_path / "refused", "flows.variables.USER_PASS=hunter2secret")
    labelled = {"KEY": {"label": "Password"}}
    other = flow_file(tmp_path, *steps, name="labelled.toml", variables=labelled)
    with pytest.raises(api.InputError, match="cannot give the secret KEY"):
        play(other, tmp_path / "refused", "flows.variables.KEY=hunter2secret")
    (tmp_path / "rows.csv").write_text("user_pass\nhunter2secret\n")
    report, run = play(flow, tmp_path / "run", csv=tmp_path / "rows.csv")
    assert report.exit_status == 0 and not files_holding(run.folder, "hunter2secret")
