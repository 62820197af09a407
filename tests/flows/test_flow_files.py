"""Reading and writing flows, and reading their rows. None of this needs a device."""

import csv
from io import StringIO
from pathlib import Path

import pytest
import tomli
from hypothesis import given
from hypothesis import strategies as st

from tapwalk import api
from tapwalk.api import InputError
from tapwalk.flows.file import Source, flow_text, load_flow, parse_flow, step_from
from tapwalk.flows.job import plan_play
from tapwalk.flows.secrets import Secrets
from tests.harness import flow_file

LAUNCH = '[[step]]\ndo = "launch"\n\n'


def typing(label, **more):
    return {"do": "type", "on": {"id": "field"}, "label": label, **more}


def plan(folder, data, *steps, encoding="utf-8"):
    (folder / "rows.csv").write_bytes(data if isinstance(data, bytes) else data.encode())
    flow = flow_file(folder, *(steps or [typing("Name"), typing("Code")]))
    return plan_play(flow, folder / "rows.csv", encoding, Secrets(api.default_settings()))


def values(job):
    return [[row.cells[column] for column in job.columns.values()] for row in job.rows()]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LAUNCH + '[[step]]\ndo = "tap\n', "line 5"),
        (LAUNCH + '[[step]]\ndo = "tapp"', 'line 5, step 2, do: unknown step "tapp". Did you mean tap?'),
        (LAUNCH + '[[step]]\ndo = "tap"\nonn = "A"', "line 6, step 2, onn: unknown key. Did you mean on?"),
        ('[[step]]\ndo = "tap"\non = { txt = "A" }', "line 3, step 1, on.txt: unknown key. Did you mean text?"),
        ('[[step]]\non = "A"', "line 1, step 1, do: it is missing"),
        ('[[step]]\ndo = "tap"', "step 1: tap needs a target"),
        ('[[step]]\ndo = "type"\nvalue = 1.50', "value: put it in quotes"),
        ('[[step]]\ndo = "type"\nvalue = "a"\nenv = "B"', "give value or env, not both"),
        ('[[step]]\ndo = "key"\nkey = "Entr"', "no key called entr. Did you mean enter?"),
        ("loop_start = 2\n" + LAUNCH, "line 1, loop_start: 2 is out of range: the steps are 1 to 1"),
        ("loop_start = 0\n" + LAUNCH, "line 1, loop_start: "),
        (LAUNCH + "loop_start = 1", "line 4, step 1, loop_start: unknown key here. It belongs at the top"),
        ("global_delay_ms = 1000000\n" + LAUNCH, "global_delay_ms: Input should be less than or equal to 999999"),
        (LAUNCH + "delay_seconds = 3601", "delay_seconds: Input should be less than or equal to 3600"),
        (LAUNCH + "delay_seconds = -1", "delay_seconds: Input should be greater than or equal to 0"),
        ("version = 2\n" + LAUNCH, "needs a newer tapwalk"),
        ('[step]\ndo = "launch"', "double brackets"),
        ("", "it has no steps"),
        ('[[step]]\ndo = "type"\nlabel = "Name"', 'line 3, step 1, label: no CSV column is left for "Name"'),
        ('[[step]]\ndo = "type"\nenv = "NOT_SET_HERE"', "line 3, step 1, env: the environment variable NOT_SET_HERE"),
    ],
)  # fmt: skip
def test_a_fault_is_named_with_its_file_and_place(tmp_path, text, message):
    (tmp_path / "flow.toml").write_text(text)
    with pytest.raises(InputError) as refusal:
        plan_play(tmp_path / "flow.toml", None, "utf-8", Secrets(api.default_settings()))
    assert str(refusal.value).startswith(str(tmp_path / "flow.toml"))
    assert message in str(refusal.value)


@given(st.text(), st.text(min_size=1).filter(str.strip), st.text())
def test_any_text_survives_being_written_as_a_flow(value, target, heading):
    step = step_from({"do": "type", "on": {"text": target}, "value": value})
    assert parse_flow(Source(Path("flow"), flow_text({}, [step], heading))).steps == (step,)


@given(st.text('[]stepdoalunch="{}. \n01', max_size=60))
def test_any_text_is_a_flow_or_gets_a_message(text):
    try:
        flow = parse_flow(Source(Path("flow"), LAUNCH + text))
    except InputError as error:
        assert str(error).startswith("flow: ")
    else:
        assert len(flow.steps) == len(tomli.loads(LAUNCH + text)["step"])


@pytest.mark.parametrize("path", sorted(Path("config/flows").glob("*.toml")), ids=str)
def test_the_examples_load(path):
    assert load_flow(path).flow.steps


@pytest.mark.parametrize(
    "data",
    [
        'Name,Code\n"Ng, Ann",007\n"two\nlines",0\n',
        '\ufeffName,Code\r\n"Ng, Ann",007\r\n"two\r\nlines",0',
        'Name;Code\nNg, Ann;007\n"two\nlines";0\n',
        'Name\tCode\nNg, Ann\t007\n"two\nlines"\t0\n',
        'Orders, "May";;\n;;\n\n CODE ;\u00a0name;\n\n007;Ng, Ann;\n;;\n0;"two\nlines";\n \n',
        'sep=,\nNote,Name,Code\nx,"Ng, Ann",007\n,"two\nlines",0\n',
        'Name,Code\r"Ng, Ann",007\r"two\rlines",0\r',
    ],
)
def test_csv_as_spreadsheets_save_it(tmp_path, data):
    assert values(plan(tmp_path, data)) == [["Ng, Ann", "007"], ["two\nlines", "0"]]


_cell = st.text(st.characters(exclude_characters="\r\0", exclude_categories=["Cs"]), max_size=8)


@given(st.lists(st.tuples(_cell.map("x{}".format), _cell), min_size=1), st.sampled_from(",;\t"))
def test_any_cells_come_back_as_written(tmp_path_factory, rows, delimiter):
    text = StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("Name", "Code"), *rows])
    folder = tmp_path_factory.getbasetemp()
    assert values(plan(folder, text.getvalue())) == list(map(list, rows))


def test_repeated_headers_go_to_repeated_labels_by_position(tmp_path):
    press = {"do": "tap", "on": "Search", "label": "Search"}
    steps = [
        press,
        typing("Search"),
        typing("Other"),
        typing("Search"),
        typing("Search", value="z"),
    ]
    job = plan(tmp_path, "Search,Other,Search\na,b,c\n", *steps)
    assert job.columns == {1: 0, 2: 1, 3: 2}
    assert [step["source"] for step in job.mapping()["steps"]][-2:] == [
        'column 3, "Search"',
        "its own value",
    ]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("Name,Code\na,1\n\nb,2,3\n", "line 4: row 2 is ragged: it has 3 cells, and the header has 2"),
        ('Name,Code\n"a\nb",1\nc\n', "line 4: row 2 is ragged"),
        ('Name,Code\na,1\n"b,2\n', "line 3: a quote is opened and never closed"),
        ("Name,Code\n", "no row below the header"),
        ("a,b\n1,2\n", 'no row names a label of the flow ("Name", "Code")'),
        ("Name\nx\n", 'no CSV column is left for "Code"'),
        ("Name,Code\nx,1\nJosé,2\n".encode("cp1252"), "line 3: it is not UTF-8"),
        ("Name,Code\nx,1\n".encode("utf-16"), "--encoding"),
        ("Name,Code\nx,1\n".encode("utf-16-le"), "--encoding"),
    ],
)  # fmt: skip
def test_a_bad_csv_file_is_refused_with_its_place(tmp_path, data, message):
    with pytest.raises(InputError) as refusal:
        plan(tmp_path, data)
    assert message in str(refusal.value)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_can_be_named(tmp_path, encoding):
    job = plan(tmp_path, "Name;Code\nJosé;1\n".encode(encoding), encoding=encoding)
    assert values(job) == [["José", "1"]]
