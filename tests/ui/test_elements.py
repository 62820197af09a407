"""Keys that tell twins apart, and points that really belong to a control."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tapwalk.api import Rect, Verb
from tapwalk.drive import inputs
from tapwalk.ui import codec
from tapwalk.ui.action import Action
from tapwalk.ui.element import elements_of
from tapwalk.ui.touch import Surface
from tests.screens import button, keyboard, listing, page, read, row, snapshot, view


def tap_keys(*children):
    return [e.key for e in elements_of(snapshot(page(*children))) if e.verb == "tap"]


def song(number):
    return row(f"Song {number}", button("", id="star"), id="song")


def test_twins_get_keys_of_their_own_that_survive_scrolling():
    top, lower = tap_keys(listing(song(1), song(2))), tap_keys(listing(song(2), song(3)))
    assert len(set(top)) == 4
    assert top[2:] == lower[:2]
    assert len(set(tap_keys(button(""), button("")))) == 2


def test_a_key_survives_a_shift_and_a_counter():
    before = tap_keys(row("3 unread", at=(0, 300, 1080, 400)))
    assert before == tap_keys(row("14 unread", at=(0, 900, 1080, 1000)))


def test_a_touch_avoids_what_lies_over_a_control():
    under, mask_snapshot = (
        button("Row", at=(0, 300, 1000, 400)),
        button("Fab", at=(300, 250, 1000, 450)),
    )
    analysis = read(page(under, mask_snapshot))
    node = analysis.snapshot.nodes[1]
    (point,) = inputs.check(Action(Verb.TAP, node), analysis.snapshot, analysis.guard).path
    assert Surface(analysis.snapshot).control_at(point) is node


def test_a_wholly_covered_control_waits():
    analysis = read(page(button("Row", at=(0, 300, 900, 400)), button("Ad", at=(0, 0, 1080, 900))))
    assert next(iter(analysis.candidates.values())).obstacle == "covered by another view"


def test_drawing_order_decides_what_is_on_top():
    first = button("Top", at=(0, 300, 900, 400), drawing_order="2")
    analysis = read(page(first, button("Under", at=(0, 300, 900, 400), drawing_order="1")))
    assert [bool(offer.obstacle) for offer in analysis.candidates.values()] == [False, True]


def test_a_control_under_the_keyboard_is_not_touched():
    analysis = read(page(button("Save", at=(0, 2000, 1080, 2100))), keyboard())
    with pytest.raises(inputs.UnderKeyboard):
        inputs.check(
            Action(Verb.TAP, analysis.snapshot.nodes[1]), analysis.snapshot, analysis.guard
        )


@pytest.mark.parametrize("verb", [verb for verb in Verb if verb.is_scroll])
def test_swipes_stay_clear_of_the_edges(verb):
    analysis = read(page(view("ScrollView", scrollable=True, at=(0, 0, 1080, 2400))))
    path = inputs.check(
        Action(verb, analysis.snapshot.nodes[1]), analysis.snapshot, analysis.guard
    ).path
    assert all(Rect(80, 190, 1000, 2210).contains(point) for point in path)


def test_a_swipe_does_not_start_on_a_harmful_control():
    harmful = button("Delete account", at=(0, 1700, 1080, 2200))
    analysis = read(page(view("ScrollView", "", harmful, scrollable=True, at=(0, 0, 1080, 2400))))
    start, _ = inputs.check(
        Action(Verb.SCROLL_DOWN, analysis.snapshot.nodes[1]), analysis.snapshot, analysis.guard
    ).path
    assert start.y < 1700


rects = st.builds(
    lambda x, y, w, h: Rect(x, y, x + w, y + h),
    *[st.integers(0, 30)] * 2,
    *[st.integers(1, 30)] * 2,
)


@given(rects, st.lists(rects, max_size=5))
def test_the_free_part_of_a_rectangle_is_free(whole, covers):
    free = whole.largest_free_part(covers)
    if free is None:
        pixels = (Rect(x, y, x + 1, y + 1) for x in range(*whole[::2]) for y in range(*whole[1::2]))
        assert all(any(cover.overlaps(pixel) for cover in covers) for pixel in pixels)
    else:
        assert free.clip(whole) == free and not any(cover.overlaps(free) for cover in covers)


def test_a_stored_dump_gives_the_same_elements():
    original = snapshot(page(listing(song(1), song(2), scrollable=True), title="Songs"))
    stored = codec.unpack(codec.pack(original))
    assert stored.pose == original.pose
    assert [e.key for e in elements_of(stored)] == [e.key for e in elements_of(original)]
