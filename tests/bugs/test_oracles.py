"""The built-in oracles, on screens that are wrong and on screens that only look so."""

import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tapwalk.api import Action, Verb
from tapwalk.ui import slips
from tapwalk_plugins.oracles.duplicate import Duplicate
from tapwalk_plugins.oracles.error_text import ErrorText
from tapwalk_plugins.oracles.lost_state import LostState
from tapwalk_plugins.oracles.markup import Markup
from tests.bugs.steps import step_to
from tests.screens import button, field, page, snapshot, text


def errors_on(said, title="Order", **circumstances):
    return list(ErrorText()(step_to(page(text(said), title=title), **circumstances)))


@pytest.mark.parametrize(
    "said",
    [
        "Total: NaN",
        "Hello, undefined!",
        "[object Object]",
        "null km",
        "Pace: Infinity",
        "About Infinity days left",
        "Average Infinity min/km",
        "You have %1$d messages",
        "Welcome, {{ name }}",
        "com.example.User@1a2b3c4d",
        "java.lang.NullPointerException: user",
        'Traceback (most recent call last): File "app.py"',
        "Oops! Something went wrong.",
    ],
)
def test_a_raw_value_or_a_failure_is_an_error_text(said):
    assert [problem.kind for problem in errors_on(said)] == ["error-text"]


@pytest.mark.parametrize(
    "said",
    [
        "Error: enter a number from 1 to 99.",
        "You are offline. Try again later.",
        "No results",
        "50% off today",
        "Nullify the order",
        "Infinity Pool",
        "Infinity pool",
        "To Infinity and beyond",
        "Contracts signed after May are null and void.",
        "Rabatt: null Euro",
        "在这里填写邮件的格式，例如写上{{name}}之后，发送的时候就会换成每位客户的名字。",
        "Greeting template: Hello {{name}}",
        "Something went wrong?",
        "Use {name} for the customer's name",
        "If a sum shows NaN, it means that one of its parts is missing, so check each of them.",
    ],
)
def test_other_text_is_not(said):
    assert errors_on(said) == []


def test_a_failure_is_right_with_bad_input_no_network_or_in_an_article():
    said = "Something went wrong"
    assert errors_on(said, odd_input="Name is empty") == []
    assert errors_on(said, conditions=[Verb.OFFLINE]) == []
    assert errors_on(said, title="Troubleshooting") == []


@given(st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]), max_size=300))
def test_any_text_can_be_judged(said):
    assert len(errors_on(said)) <= 1


@pytest.mark.parametrize(
    ("hint", "flags", "is_lost"),
    [("Title", {}, True), ("Search", {}, False), ("Secret", {"password": True}, False)],
)
def test_a_search_or_a_password_need_not_outlast_a_rotation(hint, flags, is_lost):
    before = snapshot(page(field(hint, "typed", id="box", **flags), button("Save")))
    after = page(field(hint, id="box", **flags), button("Save"))
    assert bool(list(LostState()(step_to(after, before, Action(Verb.ROTATE))))) is is_lost


@pytest.mark.parametrize(
    ("shown", "is_wrong"),
    [
        (slips.MARKUP.text, False),
        ("Tapwalk bold & more", True),
        ("Tapwalk &lt;b id=tapwalk&gt;bold&lt;/b&gt; &amp; more", True),
    ],
)
def test_typed_markup_must_come_back_as_it_was_typed(shown, is_wrong):
    form, oracle = snapshot(page(field("Title"))), Markup()
    typing = Action(Verb.TYPE, form.nodes[-1], slips.MARKUP.text)
    assert bool(list(oracle(step_to(page(text(shown)), form, typing)))) is is_wrong


@pytest.mark.parametrize("slip", [*slips.OF_WORDS, *slips.OF_NUMBERS], ids=lambda slip: slip.phrase)
def test_each_slip_is_recognised_as_itself(slip):
    assert slips.slip_in(slip.text) is slip


def test_the_oracle_for_duplicates_does_not_grow_with_the_map():
    def bytes_after(pages):
        oracle = Duplicate()
        for number in range(pages):
            title = "".join("abcdefghij"[int(digit)] for digit in f"{number:03}")
            assert not list(oracle(step_to(page(text(f"On {title}"), title=title))))
        return len(pickle.dumps(oracle))

    assert bytes_after(300) < 1.2 * bytes_after(60)
