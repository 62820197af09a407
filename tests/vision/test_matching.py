"""Finding wanted text among what was read."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tapwalk.api import Rect, TextLine
from tapwalk.vision.matching import find, find_all


def lines(*texts, pitch=100):
    return [
        TextLine.evenly_spread(text, 90, Rect(0, pitch * n, 20 * len(text), pitch * n + 40))
        for n, text in enumerate(texts)
    ]


@pytest.mark.parametrize(
    ("read", "wanted"),
    [
        ("Signin", "Sign in"),
        ("SIGN  IN", "sign in"),
        ("Sign in", "Signin"),
        ("Settlngs", "Settings"),
        ("Setings", "Settings"),
        ("0K", "OK"),
        ("Resume", "Résumé"),
        ("Don't allow", "Don’t allow"),
        ("允许", "允许"),
        ("+", "+"),
    ],
)
def test_case_spacing_and_a_slip_are_forgiven(read, wanted):
    assert find(lines("Other", read), [wanted], whole=True).text == read


@pytest.mark.parametrize(
    ("read", "wanted"),
    [
        *(
            (read, "Allow")
            for read in ("Don't allow", "Don’tallow", "DO NOT ALLOW", "Disallow", "Never allow")
        ),
        ("不允许", "允许"),
        ("許可しない", "許可"),
        ("Nicht zulassen", "Zulassen"),
        ("Не разрешать", "Разрешать"),
        ("Không cho phép", "Cho phép"),
        ("Unlock", "Lock"),
        ("Allow", "Don't allow"),
        ("Item 3", "Item 2"),
        ("Item 10", "Item 1"),
        ("Sent", "Send"),
    ],
)
def test_an_opposite_or_another_number_is_no_match(read, wanted):
    assert find(lines(read), [wanted]) is None


def test_a_label_beats_a_word_and_a_word_beats_a_part():
    screen = lines("Swallows", "Allow Notes to record?", "Don't allow", "Allow")
    assert [match.text for match in find_all(screen, "allow")] == [
        "Allow",
        screen[1].text,
        "Swallows",
    ]
    assert find(screen[:3], ["Allow"], whole=True) is None
    assert find(screen, ["record", "Swallows"]).text == "Swallows"


def test_text_that_a_dialog_has_dimmed_comes_last():
    behind, in_front = lines("Cancel", "Cancel")
    assert find([replace(behind, contrast=90), in_front], ["Cancel"]).bounds == in_front.bounds


def test_the_tap_goes_to_the_word():
    (line,) = lines("Cancel Save")
    assert find([line], ["save"]).bounds == line.words[1].bounds


def test_a_wrapped_refusal_is_no_match():
    assert find(lines("Don't", "allow", pitch=44), ["Allow"]) is None


def test_wrapped_lines_are_joined_and_distant_ones_are_not():
    assert find(lines("While using", "the app", pitch=44), ["While using the app"]).point.y == 20
    assert find(lines("While using", "the app", pitch=200), ["While using the app"]) is None


def test_a_label_that_the_app_shortened_is_found_but_is_no_whole_label():
    for read in ("Quarterly rep…", "Quarterl...rt.pdf"):
        assert find(lines(read), ["Quarterly report.pdf"])
        assert not find(lines(read), ["Quarterly report.pdf"], whole=True)
    assert not find(lines("Quarterly rev…"), ["Quarterly report.pdf"])


@given(st.text(min_size=1, max_size=20).filter(str.split), st.text(max_size=8))
def test_any_line_is_found_by_its_own_text_and_a_match_lies_inside_it(text, wanted):
    (line,) = screen = lines(text)
    if len(text.split()) == 1 or any(map(str.isalnum, text)):
        assert find(screen, [text], whole=True)
    for match in find_all(screen, wanted):
        assert match.bounds.clip(line.bounds) == match.bounds
