import shlex
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tapwalk_plugins.phone.shell.parser import ShellSyntaxError, expand, parse

quickly = settings(derandomize=True, database=None, max_examples=150, deadline=None)
awkward = st.text(alphabet="ab2 \t\n'\"\\$?;&|<>#`(){}é")


def words(line, **variables):
    return [
        [expand(word, variables) for word in command.words]
        for pipeline in parse(line)
        for command in pipeline.commands
    ]


@quickly
@given(st.lists(st.lists(awkward, min_size=1), min_size=1), st.sampled_from([";", "&&", " | "]))
def test_quoted_words_come_back_as_they_were(commands, operator):
    assert words(operator.join(map(shlex.join, commands))) == commands


@quickly
@given(awkward)
def test_any_line_is_parsed_or_refused(line):
    with suppress(ShellSyntaxError):
        parse(line)


def test_variables_are_expanded_outside_single_quotes():
    assert words("""echo $A "${A}s \\$A" '$A' # why""", A="x") == [["echo", "x", "xs $A", "$A"]]


@pytest.mark.parametrize(
    "line", ["echo 'a", "a |", "a &&", "; a", "a &", "a $(b)", 'a "`b`"', "a >"]
)
def test_what_it_cannot_run_is_refused(line):
    with pytest.raises(ShellSyntaxError):
        parse(line)
