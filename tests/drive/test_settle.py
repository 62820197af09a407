"""Waiting, on a clock that only the device's calls advance."""

from tapwalk import api
from tapwalk.drive.settle import Settler
from tests.harness import settings_with
from tests.screens import button, page, snapshot, text, view

BEFORE = snapshot(page(button("Open")))
HALF = snapshot(page(button("One")))
WHOLE = snapshot(page(button("One"), button("Two")))
BUSY = snapshot(page(button("One"), view("ProgressBar")))
EMPTY = api.Snapshot(None)


class Scripted:
    """A device and its clock. After each action it shows each snapshot from a given time on."""

    info = api.DeviceInfo("test", "org.example")

    def __init__(self, *settings, dump_seconds=0.08):
        self.time, self.dump_seconds, self.lasts = 0.0, dump_seconds, []
        self.settler = Settler(self, settings_with(*settings), self, self.note_last)

    def note_last(self, shown):
        self.lasts.append(round(self.time, 3))

    def now(self):
        return self.time

    def sleep(self, seconds):
        self.time += seconds

    def snapshot(self):
        shown = self.script(self.time)
        self.time += self.dump_seconds
        return shown

    def play(self, changes, **more):
        self.time = 0.0
        timeline = {0: BEFORE} | changes if isinstance(changes, dict) else None
        self.script = (
            (lambda t: timeline[max(s for s in timeline if s <= t)]) if timeline else changes
        )
        return self.settler.after_action(BEFORE, **more)


def test_a_half_drawn_screen_an_empty_dump_and_a_spinner_are_waited_out():
    assert Scripted().play({0.1: HALF, 0.35: WHOLE}) is WHOLE
    assert Scripted().play({0.1: EMPTY, 2: WHOLE}) is WHOLE
    assert Scripted().play({0.1: BUSY, 6: WHOLE}) is WHOLE
    loading = snapshot(page(text("Loading messages…"), up=True))
    assert Scripted().play({0.1: loading, 6: WHOLE}) is WHOLE


def test_the_quiet_time_follows_the_app_within_its_limits():
    device = Scripted()
    for reaction, least, most in [(0.01, 0.3, 0.3), (0.9, 1.7, 2.0), (1.7, 3.0, 3.0)]:
        for _ in range(40):
            device.play({reaction: WHOLE})
            device.time = max(device.time, reaction)
            device.settler.look()
        assert least <= device.settler.patience.quiet <= most


def test_an_unchanged_screen_is_watched_for_the_quiet_time():
    device = Scripted()
    assert device.play({}) is BEFORE
    assert 1 <= device.time < 1.3


def test_the_last_dump_is_announced_and_begins_as_the_wait_ends():
    device = Scripted(dump_seconds=0.2)
    device.play({})
    assert (device.lasts, round(device.time, 3)) == ([1.0], 1.2)
    device.lasts.clear()
    assert device.play({0.1: WHOLE}) is WHOLE  # it is first seen at 0.2
    assert (device.lasts, round(device.time, 3)) == ([0.45], 0.65)


def test_a_screen_that_never_rests_is_taken_at_the_deadline_and_sooner_the_next_time():
    def restless(time):
        return snapshot(page(button("Go"), text("~" * int(time * 50 + 1))))

    device = Scripted()
    device.play(restless)
    assert 10 <= device.time < 10.2
    device.play(restless)
    assert device.time < 1.3


def test_slow_dumps_do_not_pass_for_a_screen_that_never_rests():
    assert Scripted(dump_seconds=4).play({0.1: HALF, 5: BUSY, 9: WHOLE}) is WHOLE


def test_a_launch_waits_through_a_long_splash():
    splash = snapshot(page(view("ImageView")))
    assert Scripted().play({0: splash, 25: WHOLE}, is_launch=True) is WHOLE


def test_a_fixed_wait_is_just_that():
    device = Scripted("settle.fixed_ms=300")
    assert device.play({0.1: HALF, 0.35: WHOLE}) is HALF
    assert device.time == 0.38
