"""Each kind of step, the delays and the conditional click, judged by the phone's journal."""

import time
from dataclasses import dataclass

import pytest

from tapwalk import api
from tapwalk.device.clock import Clock
from tapwalk.flows.driver import FlowDriver, FlowListener
from tapwalk.flows.format import Flow
from tapwalk.flows.player import Player
from tapwalk.flows.secrets import Secrets
from tapwalk.runs.lifecycle import manage_device
from tests import harness


class SkippingClock(Clock):
    """Sleeps are counted, and skipped."""

    slept = 0.0

    def now(self):
        return time.monotonic() + self.slept

    def sleep(self, seconds):
        self.slept += seconds


@dataclass
class Timer(FlowListener):
    clock: Clock
    slept_at_inputs: list

    def before(self, checked, label):
        self.slept_at_inputs.append(getattr(self.clock, "slept", 0))


@pytest.fixture(scope="module")
def phone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("phone")
    with harness.attached(folder, "orders") as phone:
        request = api.DeviceRequest(phone.serial, phone.package, phone.settings)
        with api.open_device(request) as device:
            secrets = Secrets(phone.settings)
            managed = manage_device(device, phone.settings, secrets.masker)
            yield managed, phone.settings, secrets, harness.Explored(folder)


@pytest.fixture
def play(phone):
    managed, settings, secrets, run = phone

    def play(page, *steps, clock=None, **top):
        clock = clock or SkippingClock()
        driver = FlowDriver(managed, settings, timer := Timer(clock, []), clock)
        opening = Flow.model_validate({"step": [{"do": "launch"}, tap(page)]})
        for step in opening.steps:
            assert Player(driver, opening, secrets).play(step, guarded=False).verdict == "passed"
        start, timer.slept_at_inputs = len(run.journal), []
        flow = Flow.model_validate({"step": steps, "timeout_seconds": 0.3, **top})
        player = Player(driver, flow, secrets)
        played = [player.play(step, guarded=False) for step in flow.steps]
        play.journal, play.clock, play.inputs_at = run.journal[start:], clock, timer.slept_at_inputs
        play.effects = [line["effect"] for line in play.journal if "effect" in line]
        play.verdicts = [each.verdict for each in played]
        return played

    return play


def tap(on, **more):
    return {"do": "tap", "on": on, **more}


def conditional(**more):
    return {"do": "conditional_click", **more}


def test_a_target_is_literal_and_nth_picks_among_equals(play):
    play("Odd", tap("C++"), tap("a.b"), tap({"text": "twin", "nth": 2}), tap({"id": "odd0"}))
    assert play.effects == ["1 C++", "2 a.b", "5 Twin", "0 C#"]


def test_a_failed_step_says_what_it_looked_for_and_what_was_nearest(play):
    misses = play(
        "Odd", tap("Twine and"), tap("a.*"), tap("C"), tap("Asleep"), tap({"id": "odd_9"})
    )
    assert set(play.verdicts) == {"failed"} and not play.journal
    assert misses[0].note.startswith('looked for "Twine and" for 0.3 s on Odd. Nearest: "Twin"')
    assert misses[3].note.endswith("but it is disabled.")
    assert 'Nearest: "odd' in misses[4].note


def test_an_optional_step_and_an_if_are_skipped_when_their_target_is_absent(play):
    steps = [{"do": "if", "on": {"id": name}, "then": [tap("C#")]} for name in ("none", "odd1")]
    play("Odd", tap({"id": "none"}, optional=True), *steps)
    assert (play.verdicts, play.effects) == (["skipped", "skipped", "passed"], ["0 C#"])


def test_text_that_the_tree_lacks_is_found_by_ocr_and_a_place_is_tapped_as_it_is(play):
    play("Drawn", tap("Play now"))
    x, y = play.journal[0]["x"], play.journal[0]["y"]
    play("Drawn", tap({"point": [x, y]}), tap({"box": [x - 9, y - 9, x + 9, y + 9]}))
    assert play.effects == ["played", "played"]


@pytest.mark.parametrize(
    "text", [" two  spaces ", "$(reboot); `id` 'a' \"b\" %s", "Zoë 你好 שלום 🙂", ""]
)
def test_a_field_receives_exactly_the_text(play, text):
    play("Order", {"do": "type", "on": "Name", "value": text})
    assert (play.verdicts, [line["text"] for line in play.journal]) == (["passed"], [text])


def test_a_slow_button_and_a_switch_that_changes_nothing_are_tapped_once(play):
    thanks = {"do": "expect", "on": "Thank you", "timeout_seconds": 9}
    play("Sign", tap("Quiet"), tap("Send"), thanks, clock=Clock())
    assert (set(play.verdicts), play.effects) == ({"passed"}, ["flipped", "sent"])


def test_a_key_goes_to_the_field_that_was_typed_into(play):
    play("Sign", {"do": "type", "on": "Find", "value": "x"}, {"do": "key", "key": "Enter"})
    assert play.effects == ["found"]


def test_a_dropdown_a_button_under_the_keyboard_and_expectations(play):
    size = {"do": "expect", "on": {"id": "size"}}
    played = play(
        "Order",
        {"do": "dropdown", "on": {"id": "size"}, "option": "Large"},
        size | {"value": "Large"},
        size | {"value": "Small"},
        tap({"id": "name"}),
        tap("Submit"),
        {"do": "expect", "on": {"id": "name"}, "absent": True},
        {"do": "back"},
        {"do": "expect", "screen": "Home"},
    )
    assert [each.note for each in played if each.verdict != "passed"] == [
        'id size shows "Large", not "Small"'
    ]
    assert play.effects == ["ordered |"]


def test_scrolling(play):
    to_row = {"do": "scroll_to", "on": {"id": "title", "text": "Item 45"}}
    up = {"do": "scroll", "direction": "up", "times": 9}
    play("Catalogue", to_row, tap("Item 45"), up, {"do": "long_tap", "on": "Item 1"})
    assert (set(play.verdicts), play.effects) == ({"passed"}, ["item 45", "held"])


@pytest.mark.parametrize(
    ("own", "shared", "before", "after"),
    [(0, 0, 0, 0), (0, 1000, 0, 1), (5, 0, 5, 0), (5, 1000, 5, 0)],
)
def test_delays_follow_the_precedence_table(play, own, shared, before, after):
    play("Odd", tap("C#", delay_seconds=own), global_delay_ms=shared)
    (at_tap,) = play.inputs_at
    assert (at_tap, play.clock.slept - at_tap) == pytest.approx((before, after), abs=0.05)


def test_a_conditional_click_takes_whole_labels_and_times_out_from_its_last_click(play):
    defaults = {"terms": "Keep, Allow", "timeout_seconds": 4}
    (played,) = play("Requests", conditional(poll_interval_ms=2000), conditional_defaults=defaults)
    assert (played.clicks.clicks, played.clicks.timed_out) == (4, True)
    assert [line["label"] for line in play.journal] == ["Allow"] * 4
    assert play.inputs_at[-1] == pytest.approx(6, abs=0.1)  # past the first four seconds
    assert play.clock.slept > 6.9


def test_the_defaults_of_a_conditional_click():
    defaults = Flow().conditional_defaults
    assert (defaults.terms, defaults.timeout_seconds) == (("Allow", "Keep"), 120)


def test_a_conditional_click_stops_at_max_clicks_and_at_a_label_that_stays(play):
    capped, idle = play("Requests", conditional(max_clicks=2), conditional(terms=["Stubborn"]))
    assert (capped.clicks.clicks, idle.clicks.clicks, idle.clicks.timed_out) == (2, 3, False)


def test_a_conditional_click_can_type_and_choose(play):
    play(
        "Order",
        conditional(terms=["Name"], interaction="input", value="Ann", timeout_seconds=1),
        conditional(terms=["Small"], interaction="dropdown", option="Medium", timeout_seconds=1),
    )
    assert [line.get("text") or line["label"] for line in play.journal] == ["Ann", "Size", "Medium"]


@pytest.mark.parametrize("is_on", [False, True])
def test_auto_detect_clicks_only_when_asked_and_says_so(play, is_on, caplog):
    play("Requests", tap("Stubborn"), auto_detect=is_on)
    assert [line["label"] for line in play.journal] == ["Stubborn", *["Allow"] * is_on]
    assert ('Auto-detect clicked "Allow"' in caplog.text) == is_on


def test_a_field_may_add_signs_of_its_own_but_lose_no_digit(play):
    play("Picky", *({"do": "type", "on": "Phone", "value": v} for v in ("555-0123", "15550123")))
    assert play.verdicts == ["passed", "failed"]


def test_what_is_dropped_or_only_looks_alike_does_not_pass(play):
    typed = ({"do": "type", "on": "Digits", "value": value} for value in ("7", "ten"))
    numbers = ({"do": "expect", "on": value} for value in ("-1.50", "50", "1.50", "1"))
    elsewhere = {"do": "expect", "on": "Send", "absent": True, "screen": "Thanks"}
    no_option = {"do": "dropdown", "on": {"id": "size"}, "value": "Huge", "optional": True}
    play("Picky", *typed, *numbers, elsewhere, no_option, tap("Send"), timeout_seconds=0)
    assert play.verdicts == ["passed", "failed", "passed", *["failed"] * 4, "skipped", "passed"]
