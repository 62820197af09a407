"""Importing Maestro flows: what each command becomes, what is refused, and how the result plays."""

import json
import textwrap
from pathlib import Path

import pytest
import tomli
from click.testing import CliRunner
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tapwalk import api
from tapwalk.cli.main import main
from tapwalk.errors import InputError
from tapwalk.flows import finder
from tapwalk.flows.file import load_flow
from tapwalk.flows.maestro import commands, selectors
from tapwalk.flows.maestro.importer import import_maestro
from tapwalk.flows.target import Target
from tapwalk.flows.variables import Scope, uses_in
from tapwalk.ui.geometry import Rect
from tapwalk.ui.node import Node, Role
from tapwalk.ui.snapshot import Snapshot, Window
from tests import harness
from tools.maestro import has_javascript

EXAMPLE = Path(__file__).parents[2] / "config" / "maestro" / "add-plant.yaml"


def yaml_file(folder, body, header="", name="flow.yaml", app="appId: org.example"):
    """The body begins on line 3, if there is no `header`."""
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(filter(None, [app, header, "---", textwrap.dedent(body)])) + "\n")
    return path


def imported(folder, body, header="", **options):
    source = yaml_file(folder, body, header, **options)
    result = import_maestro(source, folder / "out" / "flow.toml")
    result.write(overwrite=True)
    return result, tomli.loads((folder / "out" / "flow.toml").read_text())


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def do(name, /, *then, **keys):
    return {"do": name, **keys, **({"then": list(then)} if then else {})}


def seen(text):
    return {"text": text, "exact": True}


def typed(value):
    return do("type", value=value, append=True)


BACK, LAUNCH, A = do("back"), do("launch"), {"text": "A"}
GONE = do("expect", on=seen("A"), absent=True, optional=True, timeout_seconds=7)
# fmt: off
STEPS = {
    "launchApp": [LAUNCH],
    "launchApp: org.example": [LAUNCH],
    "launchApp: {clearState: true, clearKeychain: true}": [do("clear_data"), LAUNCH],
    "launchApp: {stopApp: no}": [do("launch", restart=False)],
    "launchApp: {permissions: {all: deny}}": [
        do("launch", restart=False), do("revoke", optional=True), LAUNCH],
    "stopApp": [do("stop")],
    "killApp": [do("kill")],
    "clearState": [do("clear_data")],
    "tapOn: A": [do("tap", on=A)],
    "longPressOn: {id: org.example:id/a, index: 0}": [
        do("long_tap", on={"id": "org.example:id/a", "nth": 1})],
    "doubleTapOn: {id: row_.*, index: -1}": [
        do("double_tap", on={"id_pattern": "row_.*", "nth": -1})],
    "tapOn: {text: A, optional: true, label: Skip}": [
        do("tap", on=A, optional=True, timeout_seconds=7, note="Skip")],
    "tapOn: {text: A, repeat: 3}": [do("repeat", do("tap", on=A), times=3)],
    "tapOn: {point: '10%, 90%'}": [do("tap", on={"percent": [10, 90]})],
    "tapOn: {point: '10,90'}": [do("tap", on={"point": [10, 90]})],
    "tapOn: {rightOf: A, childOf: {id: b}, checked: false}": [
        do("tap", on={"right_of": A, "inside": {"id": "b"}, "checked": False})],
    "tapOn: {containsDescendants: [A], containsChild: {id: b}}": [
        do("tap", on={"holds": [{"id": "b"}, A]})],
    "assertVisible: A": [do("expect", on=seen("A"))],
    "assertNotVisible: .*A.*": [do("expect", on={"contains": "A"}, absent=True)],
    "extendedWaitUntil: {notVisible: A, timeout: 1500}": [
        do("expect", on=seen("A"), absent=True, timeout_seconds=1.5)],
    "waitForAnimationToEnd": [do("wait")],
    **{f"inputText: {text}": [typed(text)] for text in ("on", "no", "007", "1.10", "1:30", "1e3")},
    "inputRandomNumber: {length: 4}": [do("type_random", of="number", length=4)],
    r'inputText: "\ud83c\udf89"': [typed("🎉")],
    "inputRandomEmail": [do("type_random", of="email")],
    "eraseText": [do("erase", characters=50)],
    "eraseText: 3": [do("erase", characters=3)],
    "copyTextFrom: {id: a}": [do("copy", on={"id": "a"}, into="maestro.copiedText")],
    "pasteText": [typed("${maestro.copiedText}")],
    "pressKey: enter": [do("key", key="Enter")],
    "pressKey: Remote Dpad Up": [do("key", key="ArrowUp")],
    "pressKey: Back": [BACK],
    "action: back": [BACK],
    "hideKeyboard": [do("hide_keyboard")],
    "scroll": [do("scroll")],
    "scrollUntilVisible: {element: A, direction: UP, timeout: 60000}": [
        do("scroll_to", on=seen("A"), direction="up", max_scrolls=90)],
    "swipe: {direction: LEFT}": [do("swipe", on={"percent": [90, 50]}, to={"percent": [10, 50]})],
    "swipe: {from: A, direction: UP}": [do("swipe", on=A, direction="up")],
    "swipe: {start: '1,2', end: '3,4', duration: 90}": [
        do("swipe", on={"point": [1, 2]}, to={"point": [3, 4]}, duration_ms=90)],
    "openLink: app://a?b=c": [do("open", url="app://a?b=c")],
    "takeScreenshot: home": [do("screenshot", name="home")],
    "setAirplaneMode: enabled": [do("offline")],
    "setDarkMode: {value: disabled}": [do("dark_mode", undo=True)],
    "setOrientation: LANDSCAPE_LEFT": [do("rotate")],
    "setOrientation: PORTRAIT": [do("rotate", undo=True)],
    "runFlow: {when: {platform: Android}, commands: [back]}": [BACK],
    "runFlow: {when: {platform: iOS}, commands: [back]}": [do("wait")],
    "runFlow: {when: {visible: A}, commands: [back]}": [
        do("if", BACK, on=seen("A"), timeout_seconds=7)],
    "runFlow: {when: {notVisible: A}, commands: [back]}": [
        GONE, do("if", BACK, on=seen("A"), absent=True)],
    "runFlow: {optional: true, commands: [back, back]}": [do("run", BACK, BACK, optional=True)],
    "runFlow: {env: {X: 1}, commands: [back]}": [do("run", BACK, **{"with": {"X": "1"}})],
    "retry: {commands: [back]}": [do("run", BACK, retries=1)],
    "retry: {maxRetries: 9, commands: [back]}": [do("run", BACK, retries=3)],
    "repeat: {times: 2, commands: [back]}": [do("repeat", BACK, times=2)],
    "repeat: {while: {notVisible: A}, commands: [back]}": [
        GONE, do("repeat", BACK, GONE, on=seen("A"), absent=True)],
}
# fmt: on


@pytest.mark.parametrize("command", STEPS)
def test_what_a_command_becomes(tmp_path, command):
    result, flow = imported(tmp_path, f"- {command}")
    assert flow["step"] == STEPS[command]
    assert result.is_whole
    uses_in(load_flow(result.flows[0].out))


@pytest.mark.parametrize(
    ("selector", "fits", "misses"),
    [
        ("Sign in", ["SIGN IN", "Sign\nin"], ["Sign in now", "Sign in\nnow"]),
        ("Total ($5)", ["Total ($5)"], ["Total 5", "Total"]),
        ("What?", ["What?", "What", "Wha"], ["What? Now"]),
        ("1) First", ["1) First"], ["1"]),
        (r"\$5\.00", ["$5.00"], ["$5x00"]),
        (r"\Q1+1\E", ["1+1"], ["11"]),
        ("Don.t", ["Don't", "Don.t"], ["Dont"]),
        ("(?i)^yes$", ["Yes"], ["Yes!"]),
        ("Yes|No", ["no"], ["Nope"]),
        ("Home | Shop", ["Home | Shop"], ["Cart"]),
        (".*cat.*", ["Concatenate", "a\ncat"], ["dog"]),
        (".* cat .*", ["a cat b"], ["Concatenate"]),
        ("Well done 🎉.*", ["Well done 🎉", "Well done .."], ["Well done"]),
        ("$${N}", ["$1.5"], ["$125", "1.5"]),
        (r"\$${N}.*", ["$1.5 each"], ["$125"]),
        ("Pay (${N})?", ["Pay (1.5)?", "Pay 1.5"], ["Pay 125"]),
        (r"\${N}", ["${N}"], ["1.5"]),
    ],
)
def test_a_text_matches_as_it_does_in_maestro(tmp_path, selector, fits, misses):
    result, _ = imported(tmp_path, f"- assertVisible: '{selector}'", "env: {N: 1.5}")
    flow = load_flow(result.flows[0].out).flow
    target = Scope(flow, {}, str, {}).bound(flow.steps[0], []).on

    def is_found(text):
        window = Window(Node("Text", Rect(0, 0, 9, 9), Role.TEXT, text=text), "")
        return finder.find(target, Snapshot(window), finder.Want.MENTION)

    assert [text for text in [*fits, *misses] if is_found(text)] == fits


@pytest.mark.parametrize(
    ("command", "kind", "cause"),
    [
        ("runScript: a.js", "unsupported", "JavaScript"),
        ("inputText: ${output.hunter2}", "unsupported", "JavaScript"),
        ("runFlow: {when: {true: '${A}'}, commands: [back]}", "unsupported", "JavaScript"),
        ("runFlow: {optional: true, commands: [travel]}", "unsupported", "location"),
        ("launchApp: {arguments: {a: hunter2}}", "unsupported", "arguments"),
        ("launchApp: org.other", "unsupported", "another app"),
        ("tapOn: {text: A, width: 5}", "unsupported", "width"),
        ("tapOn: {text: A, point: '90%,50%'}", "unsupported", "point within"),
        ("tapOn: {text: A, index: '${N}'}", "unsupported", "variable"),
        ("assertVisible: {point: '1,2'}", "unsupported", "a target needs"),
        ("tapOn: '((a{999}){999}){999}'", "unsupported", "100,000 at most"),
        ("pressKey: Volume Up", "unsupported", "only these"),
        ("repeat: {times: 5000, commands: [back]}", "unsupported", "1000"),
        ("repeat: {commands: [back]}", "unsupported", "needs times"),
        ("runFlow: {env: {P: a.*}, commands: [tapOn: '${P}']}", "unsupported", "a pattern from P"),
        ("""inputText: ${A || "a"}${A || "b"}""", "unsupported", "another default"),
        ("tapon: A", "invalid", "Did you mean tapOn?"),
        ("assertVisible: {text: A, timeout: 5}", "invalid", "no key timeout"),
        ("{tapOn: A, optional: true}", "invalid", "one command"),
        ("inputText: [hunter2]", "invalid", "must stand here"),
        ("runFlow: nowhere.yaml", "invalid", "there is no file"),
        ("runFlow: flow.yaml", "invalid", "run itself"),
    ],
)
def test_what_is_not_imported_is_named_and_cannot_be_played(tmp_path, command, kind, cause):
    result, _ = imported(tmp_path, f"- back\n- {command}\n- back")
    (gap,) = result.flows[0].gaps
    assert (gap.file.name, gap.line, gap.kind) == ("flow.yaml", 4, kind)
    assert cause in gap.text
    assert "hunter2" not in json.dumps(result.summary())
    with pytest.raises(InputError, match="not_imported"):
        load_flow(result.flows[0].out)


def test_the_header_its_hooks_and_comments(tmp_path):
    header = """\
        name: Order # the title
        tags: [smoke]
        properties: {a: b}
        env: {CITY: Rome, USER: '${USER || "ann"}', GREETING: 'Hi ${WHO}'}
        onFlowStart: [launchApp]
        onFlowComplete: [stopApp]"""
    body = """\
        # Log in.
        - inputText: "${APP_PASSWORD} # no comment"  # a secret
        - &again back
        - *again"""
    result, flow = imported(tmp_path, body, textwrap.dedent(header), app="appId: ${APP_ID}")
    assert [step["do"] for step in flow.pop("step")] == ["launch", "type", "back", "back", "stop"]
    assert flow == {
        "version": 1,
        "name": "Order",
        "tags": ["smoke"],
        "app": "${APP_ID}",
        "timeout_seconds": 17,
        "answer_permissions": True,
        "variables": {
            "CITY": "Rome",
            "USER": "ann",
            "WHO": {},
            "GREETING": "Hi ${WHO}",
            "APP_ID": {},
            "APP_PASSWORD": {"env": "APP_PASSWORD"},
        },
    }
    assert [(r.line, r.command) for r in result.remarks] == [
        *((4, "properties"), (6, "launchApp"), (7, "onFlowComplete"))
    ]
    text = result.flows[0].text
    assert text.startswith("# the title\n")
    assert '# Log in.\n# a secret\n[[step]]\ndo = "type"' in text


def test_a_constant_cannot_use_one_below_it(tmp_path):
    result, _ = imported(tmp_path, "- inputText: ${A}", "env:\n  A: ${B}\n  B: b")
    assert [(gap.line, gap.command) for gap in result.flows[0].gaps] == [(4, "env")]


def test_a_web_flow_takes_the_branch_for_the_web(tmp_path):
    body = "- runFlow: {when: {platform: Web}, commands: [back]}"
    _, flow = imported(tmp_path, body, app="url: https://example.com")
    assert (flow["app"], flow["step"]) == ("https://example.com", [BACK])


def test_a_mark_of_byte_order_and_windows_line_ends(tmp_path):
    source = tmp_path / "flow.yaml"
    source.write_bytes("\ufeffappId: a.b\r\n---\r\n- inputText: é\r\n- travel\r\n".encode())
    (flow,) = import_maestro(source, tmp_path / "flow.toml").flows
    assert (tomli.loads(flow.text)["step"][0], flow.gaps[0].line) == (typed("é"), 4)


def test_a_gap_in_a_subflow_stops_its_callers_and_no_others(tmp_path):
    yaml_file(tmp_path, "- runFlow: ../outside/b.yaml", name="in/a.yaml")
    yaml_file(tmp_path, "- back\n- evalScript: x", name="outside/b.yaml")
    yaml_file(tmp_path, "- back", name="in/deep/c.yml")
    (tmp_path / "in" / "broken.yaml").write_text("a: [")
    (tmp_path / "in" / "config.yaml").write_text("includeTags: [smoke]")
    out = tmp_path / "out"
    result = run("import", tmp_path / "in", "--out", out, "--json")
    said = json.loads(result.stdout)
    whole = {str(Path(flow["out"]).relative_to(out)): flow["whole"] for flow in said["flows"]}
    assert (result.exit_code, said["outcome"]) == (1, "incomplete")
    assert whole == {
        **dict.fromkeys(("a.toml", "broken.toml", "subflows/outside/b.toml"), False),
        "deep/c.toml": True,
    }
    assert {name: run("play", out / name, "--dry-run").exit_code == 0 for name in whole} == whole
    assert "includeTags" in [remark["command"] for remark in said["remarks"]]
    assert "outside/b.yaml:4" in run("import", tmp_path / "in", "--out", out).stdout


def test_a_file_is_replaced_only_on_request(tmp_path):
    yaml_file(tmp_path, "- back", name="sub.yaml")
    command = ("import", yaml_file(tmp_path, "- runFlow: sub.yaml"), "--out", tmp_path / "a.toml")
    (mine := tmp_path / "sub.toml").write_text("mine")
    assert run(*command).exit_code == 2
    assert (mine.read_text(), (tmp_path / "a.toml").exists()) == ("mine", False)
    assert run(*command, "--force").exit_code == 0
    assert "back" in mine.read_text()


ALIASES = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(20))
BAD_FILES = {
    "empty": ("", "line 1: a Maestro flow is"),
    "no header": ("- back", "line 1: a Maestro flow is"),
    "two flows": ("appId: a\n---\n- back\n---\n- back", "line 5: a file holds one flow"),
    "open quote": ('appId: a\n---\n- inputText: "hunter2', "line 3: this is not YAML"),
    "alias": ("appId: a\n---\n- inputText: *hunter2", "line 3: this alias has no anchor"),
    "tag": ("appId: a\n---\n- inputText: !hunter2", "line 3: Maestro has no tags"),
    "escape": ('appId: "\\UFFFFFFFF"', "line 1: this is not YAML"),
    "control": ("appId: a\n\x01", "line 2: this is not YAML"),
    "twice": ("appId: a\nappId: b", "line 2: the key appId is given twice"),
    "own alias": ("a: &a [*a]", "line 1: this alias has no anchor"),
    "deep": ("[" * 100_000, "nested 60 deep"),
    "aliases": (f"a0: &a0 x\n{ALIASES}", "20,000 values"),
    "large": ("#" * 1_000_001, "1,000,000 characters"),
}


@pytest.mark.parametrize("case", BAD_FILES)
def test_a_bad_file_is_refused(tmp_path, case):
    text, cause = BAD_FILES[case]
    (source := tmp_path / "bad.yaml").write_text(text)
    result = run("import", source, "--out", tmp_path / "out.toml")
    assert result.exit_code == 2
    assert f"{source}: " in result.stderr and cause in result.stderr
    assert "hunter2" not in result.stderr
    assert not (tmp_path / "out.toml").exists()


def test_a_chain_of_subflows_ends_where_play_would_refuse_it(tmp_path):
    for n in range(16):
        body = f"- runFlow: {{when: {{visible: A}}, file: {n + 1}.yaml}}" if n < 15 else "- back"
        yaml_file(tmp_path, body, name=f"{n}.yaml")
    result = import_maestro(tmp_path / "0.yaml", tmp_path / "out" / "0.toml")
    assert "nested 20 deep" in result.flows[0].gaps[0].text


NAMES = st.sampled_from([*commands.RULES, "runFlow", "retry", "repeat"])
KEYS = st.sampled_from(
    [
        *sorted({key for rule in commands.RULES.values() for key in rule.options}),
        *selectors.SELECTOR_KEYS,
        "commands",
        "when",
        "while",
        "env",
        "times",
        "file",
    ]
)
TEXTS = st.lists(
    st.sampled_from([*"aA1 -.,%$*?()[]{}|\\\"'#\n😀", "${A}", '${A || "b"}', "true", "up"]),
    max_size=5,
).map("".join)
VALUES = st.recursive(
    TEXTS | st.none(),
    lambda inner: (
        st.dictionaries(KEYS, inner, max_size=2)
        | st.lists(st.dictionaries(NAMES, inner, max_size=1), max_size=2)
    ),
    max_leaves=4,
)


@settings(
    max_examples=150, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(name=NAMES, value=VALUES, env=st.dictionaries(st.sampled_from("AB"), TEXTS), cut=TEXTS)
def test_any_file_is_refused_or_loads_exactly_if_it_is_whole(tmp_path, name, value, env, cut):
    body = f"- {json.dumps({name: value}, ensure_ascii=False)}\n{cut if len(cut) > 4 else ''}"
    source = yaml_file(tmp_path, body, f"env: {json.dumps(env, ensure_ascii=False)}")
    try:
        result = import_maestro(source, tmp_path / "flow.toml")
    except InputError as error:
        assert ": line " in str(error)
        return
    result.write(overwrite=True)
    if result.is_whole:
        uses_in(load_flow(tmp_path / "flow.toml"))
    else:
        with pytest.raises(InputError, match="not_imported"):
            load_flow(tmp_path / "flow.toml")


def played(source, folder, *assignments):
    import_maestro(source, folder / "flow.toml").write()
    report = api.play(
        folder / "flow.toml",
        device="virtual:demo",
        out=folder / "run",
        settings=harness.settings_with(*assignments),
    )
    return report, harness.Explored(folder / "run")


def texts_typed(phone):
    return [line["text"] for line in phone.journal if line["event"] == "type"]


def test_the_example_plays_on_the_demo(tmp_path):
    report, phone = played(EXAMPLE, tmp_path, 'flows.variables={ PLANT = "Mint" }')
    assert report.exit_status == 0
    assert texts_typed(phone) == ["Mint", "Mint (new)", "Monstera"]
    assert "Kitchen" in phone.touched()
    assert phone.effects == ["plant-added", "watered"]


def test_a_constant_of_a_subflow_wins_and_an_empty_variable_finds_nothing(tmp_path):
    header = """env: {A: own, B: '${B || "default"}', C: '${C || "default"}'}"""
    yaml_file(tmp_path, "- inputText: ${A} ${B} ${C},", header, "in/sub.yaml", "appId: any")
    body = """\
        - launchApp
        - tapOn: Search
        - tapOn: Search plants
        - runFlow: {file: sub.yaml, env: {A: passed, B: passed}}
        - inputText: ${A}
        - assertVisible: ${maestro.copiedText}
        - inputText: unreached"""
    source = yaml_file(tmp_path, body, "env: {A: outer}", "in/a.yaml", "appId: org.tapwalk.demo")
    report, phone = played(source, tmp_path)
    assert texts_typed(phone)[-1] == "own passed default,outer"
    assert report.exit_status == 1


def test_an_exact_text_is_found_in_a_field_unless_it_is_to_be_tapped():
    field = Node("Field", Rect(0, 0, 9, 9), Role.FIELD, text="Rome", hint="City")
    screen, target = Snapshot(Window(field, "")), Target(text="rome", exact=True)
    assert finder.find(target, screen, finder.Want.MENTION) == [field]
    assert finder.find(target, screen, finder.Want.CONTROL) == []


@pytest.mark.parametrize(
    ("command", "is_script"),
    [
        ("runScript: a.js", True),
        ("inputText: ${a + 1}", True),
        ("inputText: ${A || 'b'} ${maestro.copiedText}\n# - evalScript: x", False),
    ],
)
def test_what_the_benchmark_takes_for_javascript(tmp_path, command, is_script):
    assert has_javascript(yaml_file(tmp_path, f"- {command}")) == is_script
