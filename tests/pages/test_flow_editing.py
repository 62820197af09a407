"""Edits to a flow's text change what they must, and not a byte more."""

import re
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tapwalk.flows.editing import FlowText
from tapwalk.flows.revisions import Overlap, reverted

TOP = "# About it\nversion=1\nloop_start   = 2  # rows\n\n"
LAUNCH = "# Afresh\n[[step]]\ndo = 'launch'"
TYPE = '# Who\n  [[ step ]]  # second\n  do = "type"\n'
TYPE += '  on = {id="a"}  # it\n  value = """\n[[step]]\n# x"""'
IF = '[[step]]\ndo = "if"\non.text = "Hi"\n\n[[step.then]]\ndo = "back"\n# that is all'
END = "\n\n[conditional_defaults]\nterms = [\n  'Yes', # sure\n]\n"
TABLES = TOP + "\n\n".join([LAUNCH, TYPE, IF]) + END
LINES = """loop_start = 2
step = [
  # Afresh
  { do = "launch" },  # first
  { do = "tap", on = "a, {b}" },
  # Leave
  { do = "back" }  # last
]
"""
ONE_LINE = 'loop_start = 2\nstep = [{do="launch"}, {do="tap",on.id="a"}, {do="back"}] # all'
SUBTABLE = '[[step]]\ndo = "tap"\n[step.on]\nid = "a"\n[[step]]\ndo = "back"'


@pytest.fixture(params=["LF", "CRLF and BOM"])
def saved(request):
    return (lambda text: text) if request.param == "LF" else windows


def windows(text):
    return "\ufeff" + text.replace("\n", "\r\n")


def test_a_value_changes_in_place(saved):
    flow = FlowText(saved(TABLES))
    step = flow.steps[1] | {"on": {"id": "b", "nth": 2}, "delay_seconds": 5}
    expected = TABLES.replace('{id="a"}', '{id="b", nth = 2}')
    expected = expected.replace('# x"""', '# x"""\n  delay_seconds = 5')
    assert flow.with_step(1, step).text == saved(expected)
    assert flow.with_step(1, step).with_step(1, flow.steps[1]) == flow


def test_a_new_key_goes_above_the_steps(saved):
    edited = FlowText(saved(TABLES)).with_top(global_delay_ms=7)
    assert edited.text == saved(TABLES.replace("# rows\n", "# rows\nglobal_delay_ms = 7\n"))
    edited = FlowText(saved(f"# About it\n\n{LAUNCH}")).with_top(app="a")
    assert edited.text == saved(f'# About it\n\napp = "a"\n\n{LAUNCH}')


def test_the_comments_that_a_file_begins_with_stay_there(saved):
    header, stop = "# About it\n# and more\n", '[[step]]\ndo = "stop"'
    flow = FlowText(saved(f"{header}{stop}\n\n{LAUNCH}\n"))
    assert flow.deleted(0).text == saved(f"{header}\n{LAUNCH}\n")
    assert flow.moved(0, 1).text == saved(f"{header}\n{LAUNCH}\n\n{stop}\n")
    assert flow.with_top(app="a").text.startswith(saved(f'{header}app = "a"\n'))


def test_comments_and_the_loop_start_move_with_their_step(saved):
    expected = TOP.replace("= 2", "= 3") + "\n\n".join([IF, LAUNCH, TYPE]) + END
    assert FlowText(saved(TABLES)).moved(2, 0).text == saved(expected)


def test_a_move_to_the_top_and_back_keeps_the_loop_start(saved):
    flow = FlowText(saved(TABLES))
    assert flow.moved(1, 0).values["loop_start"] == 2 and flow.moved(1, 0).moved(0, 1) == flow


def test_the_items_of_a_list_keep_their_comments(saved):
    text = "terms = [\n  # new\n  'A #1',  # 13\n  \"B\", # old\n  # more?\n]  # all\n"
    edited = FlowText(saved(text)).with_top(terms=["C", "A #1"])
    assert edited.text == saved(
        'terms = [\n  "C",\n  # new\n  "A #1",  # 13\n  # more?\n]  # all\n'
    )


def test_a_removed_key_leaves_its_comments(saved):
    text = '[[step]]\ndo = "back"\n# why\nnote = "a"\n  optional = true  # for now\n'
    edited = FlowText(saved(text)).with_step(0, {"do": "back"})
    assert edited.text == saved('[[step]]\ndo = "back"\n# why\n  # for now\n')


def test_comments_keep_their_spelling_and_loose_ones_their_place(saved):
    first, second = '#####\n[[step]]\ndo = "stop"\n  #note = "a"', '[[step]]\ndo = "back"\n#end'
    layout = "version = 1\n\n{}\n\n#-- part two\n\n{}\n"
    flow = FlowText(saved(layout.format(first, second)))
    assert flow.moved(0, 1).text == saved(layout.format(second, first))
    assert flow.deleted(0).text == saved(f"version = 1\n\n#-- part two\n\n{second}\n")


def test_a_key_at_the_top_is_removed(saved):
    flow = FlowText(saved('version = 1\napp = "a.b"\n\n[[step]]\ndo = "back"\n'))
    assert flow.with_top(app=None).text == saved('version = 1\n\n[[step]]\ndo = "back"\n')


def test_a_flow_that_was_emptied_gets_tables_again(saved):
    flow = FlowText(saved('version = 1\n\n[[step]]\ndo = "back"\n'))
    assert flow.deleted(0).inserted(0, {"do": "back"}) == flow


def test_a_loose_comment_in_an_inline_array_stays(saved):
    text = 'step = [\n  { do = "stop" },\n\n  # two\n\n  { do = "back" },\n]\n'
    assert "# two" in FlowText(saved(text)).deleted(1).text


def test_a_step_is_deleted_with_its_comments(saved):
    expected = TOP.replace("= 2", "= 1") + "\n\n".join([TYPE, IF]) + END
    assert FlowText(saved(TABLES)).deleted(0).text == saved(expected)


@pytest.mark.parametrize(("start", "deleted", "then"), [(2, 1, 2), (2, 2, 2), (3, 2, 2), (3, 0, 2)])
def test_the_loop_start_stays_in_range(start, deleted, then):
    assert FlowText(TABLES).with_top(loop_start=start).deleted(deleted).values["loop_start"] == then


def test_an_inline_array_stays_one(saved):
    edited = FlowText(saved(LINES)).moved(2, 0).inserted(3, {"do": "stop"}).deleted(2)
    assert edited.text == saved(
        'loop_start = 3\nstep = [\n  # Leave\n  { do = "back" },  # last\n'
        '  # Afresh\n  { do = "launch" },  # first\n  { do = "stop" },\n]\n'
    )


CHANGES = {
    "delete": lambda flow, at: flow.deleted(at("type", "tap")),
    "edit": lambda flow, at: with_keys(flow, at("type", "tap"), label="Who"),
    "add": lambda flow, at: flow.inserted(at("type", "tap") + 1, {"do": "reload"}),
    "move": lambda flow, at: flow.moved(at("if", "back"), at("launch")),
    "loop": lambda flow, at: flow.with_top(loop_start=at("if", "back") + 1),
    "setting": lambda flow, at: flow.with_top(global_delay_ms=5),
}
UNRELATED = {
    "last": lambda flow, at: flow.inserted(len(flow.steps), {"do": "stop"}),
    "delay": lambda flow, at: with_keys(flow, at("launch"), delay_seconds=2),
    "app": lambda flow, at: flow.with_top(app="a.b"),
    "comment": lambda flow, at: FlowText(flow.text.replace("Afresh", "Anew")),
}


def with_keys(flow, index, **keys):
    return flow.with_step(index, flow.steps[index] | keys)


def made(change, flow):
    def at(*kinds):
        return next(index for index, step in enumerate(flow.steps) if step["do"] in kinds)

    return change(flow, at)


@pytest.mark.parametrize("text", [TABLES, LINES, windows(TABLES)], ids=["tables", "lines", "crlf"])
def test_a_change_is_taken_back_after_an_unrelated_one(text):
    before = FlowText(text)
    for change, unrelated in product(CHANGES, UNRELATED):
        after = made(CHANGES[change], before)
        result = reverted(before, after, made(UNRELATED[unrelated], after))
        wanted = made(UNRELATED[unrelated], before)
        assert result.values == wanted.values, (change, unrelated)
        assert (result.blocks, result.comments) == (wanted.blocks, wanted.comments)


def test_a_change_is_not_taken_back_over_a_later_one_to_the_same_part():
    before = FlowText(TABLES)
    edited, added = with_keys(before, 1, label="A"), before.inserted(1, {"do": "reload"})
    assert reverted(before, edited, with_keys(edited, 1, note="B")) == with_keys(
        before, 1, note="B"
    )
    for after, now in [
        (edited, with_keys(edited, 1, label="B")),
        (edited, edited.deleted(1)),
        (added, with_keys(added, 1, note="B")),
        (before.with_top(loop_start=3), before.with_top(loop_start=1)),
    ]:
        with pytest.raises(Overlap):
            reverted(before, after, now)


@given(
    st.sampled_from([TABLES, LINES, ONE_LINE, SUBTABLE, "", "# only", "step = []", "version = 1"]),
    st.booleans(),
    st.lists(st.tuples(st.sampled_from("midet"), st.integers(0, 9), st.integers(0, 9)), max_size=7),
    st.text(st.characters(codec="utf-8"), max_size=8),
)
def test_any_edit_fits_any_layout(text, is_windows, edits, word):
    """Each edit reads its result back, and raises if that is not what was meant."""
    flow = FlowText(windows(text) if is_windows else text)
    steps = [{"do": "back"}, {"do": "tap", "on": {"text": word}}, {"do": "tap", "on": {"nth": 1}}]
    for edit, first, second in edits:
        total = len(flow.steps)
        if edit == "t":
            flow = flow.with_top(app=word if first else None, conditional_defaults={"x": second})
        elif edit == "i" or not total:
            flow = flow.inserted(first % (total + 1), steps[second % 3])
        elif edit == "m":
            flow = flow.moved(first % total, second % total)
        elif edit == "d":
            flow = flow.deleted(first % total)
        else:
            flow = flow.with_step(first % total, steps[second % 3])
        assert not (is_windows and "\n" in text and re.search(r"(?<!\r)\n", flow.text))


def test_the_first_step_comes_back_despite_a_loose_comment():
    before = FlowText('[[step]]\ndo = "launch"  # a\n\n# loose\n\n[[step]]\ndo = "back"\n')
    after = before.deleted(0)
    undone = reverted(before, after, FlowText(after.text + "\n# later\n"))
    assert undone.steps == before.steps
    assert sorted(undone.comments) == ["# a", "# later", "# loose"]
