"""The reader of `getevent`, on captures from real phones and on strokes that are made up."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tapwalk_plugins.android.getevent import EventReader, KeyPress, Panel, Stroke, panels_in


@pytest.fixture
def capture(corpus):
    return lambda name: (corpus / "getevent" / f"{name}.txt").read_bytes().decode() + "\n"


def read(text, kind=Stroke, piece=10**9):
    reader = EventReader()
    pieces = (text[start : start + piece] for start in range(0, len(text), piece))
    return [event for part in pieces for event in reader.feed(part) if isinstance(event, kind)]


@pytest.mark.parametrize(
    ("name", "x", "y"), [("axis-ranges-labelled", 480, 960), ("axis-ranges-numeric", 32767, 32767)]
)
def test_only_the_touch_screen_is_a_panel(capture, name, x, y):
    assert panels_in(capture(name)) == [Panel("/dev/input/event2", (0, x), (0, y))]


@pytest.mark.parametrize(
    ("name", "paths"),
    [
        ("protocol-a-tap-numeric", [((446, 600), (446, 600))]),
        (
            "protocol-b-taps-unchanged-position",
            [((17293, 15693),) * 2] * 2 + [((17134, 15467),) * 2] * 2,
        ),
        (
            "protocol-b-two-strokes-labelled",
            [((16868, 294), (23847, 1330)), ((20358, 24659), (19842, 6189))],
        ),
        ("swipe-and-volume-keys-labelled", [((59, 167), (240, 179))]),
    ],
)
def test_one_finger_is_followed(capture, name, paths):
    strokes = read(capture(name))
    assert [(stroke.start, stroke.end) for stroke in strokes] == paths
    assert {stroke.fingers for stroke in strokes} == {1}


@pytest.mark.parametrize(
    ("name", "first", "fingers"),
    [
        ("protocol-a-multi-finger-labelled", (747, 943), 3),
        ("protocol-b-three-fingers-numeric", (28176, 26317), 3),
        ("protocol-b-two-fingers-labelled", (11468, 9830), 2),
    ],
)
def test_fingers_are_counted(capture, name, first, fingers):
    strokes = read(capture(name))
    assert (strokes[0].start, max(stroke.fingers for stroke in strokes)) == (first, fingers)


def test_times_and_keys(capture):
    for name, ms in [("protocol-a-tap-numeric", 113), ("protocol-b-two-fingers-labelled", 841)]:
        assert [round(stroke.seconds * 1000) for stroke in read(capture(name))] == [ms]
    keys = read(capture("swipe-and-volume-keys-labelled"), KeyPress)
    assert keys == [KeyPress("volumeup"), KeyPress("volumedown")]


def test_pieces_of_any_size_read_the_same(corpus, capture):
    for path in (corpus / "getevent").iterdir():
        assert read(capture(path.stem), object, piece=7) == read(capture(path.stem), object)


CODES = {
    "SYN_REPORT": ("EV_SYN", 0, 0),
    "SYN_MT_REPORT": ("EV_SYN", 0, 2),
    "ABS_MT_POSITION_X": ("EV_ABS", 3, 0x35),
    "ABS_MT_POSITION_Y": ("EV_ABS", 3, 0x36),
    "ABS_MT_TRACKING_ID": ("EV_ABS", 3, 0x39),
}


def events_of(paths, has_slots):
    """As a kernel sends them: with slots, an axis that has not changed is left out."""
    sent = {}
    frame_end = [("SYN_REPORT", 0)] if has_slots else [("SYN_MT_REPORT", 0), ("SYN_REPORT", 0)]
    for number, path in enumerate(paths):
        yield from [("ABS_MT_TRACKING_ID", number)] * has_slots
        for point in path:
            for axis, value in zip("XY", point, strict=True):
                if not has_slots or sent.get(axis) != value:
                    yield f"ABS_MT_POSITION_{axis}", value
                sent[axis] = value
            yield from frame_end
        yield from [("ABS_MT_TRACKING_ID", 0xFFFFFFFF)] * has_slots + frame_end


axis = st.sampled_from([0, 1, 4095, 32767])


@settings(max_examples=40)
@given(
    paths=st.lists(st.lists(st.tuples(axis, axis), min_size=1, max_size=3), max_size=4),
    has_slots=st.booleans(),
    has_labels=st.booleans(),
    opening=st.sampled_from(["", "/dev/input/event1: ", "[   12.500000] /dev/input/event1: "]),
    ending=st.sampled_from(["\n", "   \r\r\n", " rate 60\n"]),
    noise=st.sampled_from(["", "add device 1: /dev/input/event1", "[ 1.2.3] 0000 0000 00000000"]),
    piece=st.integers(1, 200),
)
def test_strokes_come_back_in_every_dialect(
    paths, has_slots, has_labels, opening, ending, noise, piece
):
    text = ""
    for name, value in events_of(paths, has_slots):
        label, kind, code = CODES[name]
        said = f"{label:12} {name:20}" if has_labels else f"{kind:04x} {code:04x}"
        text += f"{opening}{said} {value:08x}{ending}{noise}\n"
    found = [(stroke.start, stroke.end, stroke.fingers) for stroke in read(text, piece=piece)]
    assert found == [(path[0], path[-1], 1) for path in paths]
