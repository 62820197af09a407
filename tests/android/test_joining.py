"""Races between a person and the dumps, which a live phone does not give on demand."""

from tapwalk.flows.recorder import Recording
from tapwalk_plugins.android.dump import parse_dump
from tapwalk_plugins.android.getevent import KeyPress, Landing, Panel, Stroke
from tapwalk_plugins.android.recorder import _Joiner, _Moment, _Sight
from tapwalk_plugins.android.windows import Scene

KEY = [KeyPress("a")]
SEND = '<node class="android.widget.Button" text="Send" clickable="true" bounds="[0,500][99,599]"/>'
SEARCH = SEND.replace("Button", "TextView").replace("Send", "Search")


def field(text, top=100, password="false"):
    return (
        f'<node class="android.widget.EditText" resource-id="a:id/word" text="{text}" '
        f'password="{password}" focused="true" clickable="true" bounds="[0,{top}][99,{top + 99}]"/>'
    )


def tap(x, y):
    return [Landing(1), Stroke("panel", (x, y), (x, y), 0.05, 1)]


def steps_from(first, *moments):
    def sight(nodes):
        xml = f'<hierarchy><node package="a" bounds="[0,0][1000,1000]">{nodes}</node></hierarchy>'
        return _Sight(parse_dump(xml.encode(), Scene(app="a")), 0, None)

    joiner = _Joiner(sight(first), {"panel": Panel("panel", (0, 999), (0, 999))}, 0.5)
    recording = Recording(lambda picture, display: [])
    for events, nodes in moments:
        for deed in joiner.deeds_in(_Moment(sight(nodes), events)):
            recording.add(deed)
    return [(step.do, getattr(step, "value", None)) for step in recording.steps[1:]]


def test_the_last_letter_comes_before_the_tap_that_sends_it():
    steps = steps_from(field("a") + SEND, (KEY + tap(50, 550), field("aa") + SEND))
    assert steps == [("type", "aa"), ("tap", None)]


def test_a_letter_is_not_lost_to_a_dump_that_lacks_the_field():
    assert steps_from(field("a"), (KEY, SEND), ([], field("aa"))) == [("type", "aa")]


def test_a_password_that_is_shown_stays_secret():
    moments = ([], field("hunter")), (KEY, field("huntera"))
    assert steps_from(field("••••••", password="true"), *moments) == [("type", None)]


def test_a_tap_that_opens_a_field_in_its_place_is_kept():
    steps = steps_from(SEARCH, (tap(50, 550), field("", 500)), (KEY, field("a", 500)))
    assert steps == [("tap", None), ("type", "a")]


def test_a_field_that_the_app_empties_keeps_its_value():
    moments = (KEY, field("a") + SEND), (tap(50, 550), field("") + SEND)
    assert steps_from(field("") + SEND, *moments) == [("type", "a"), ("tap", None)]
