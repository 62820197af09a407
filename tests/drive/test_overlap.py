"""Reads that are made during a dump: none is lost, repeated or used for another screen."""

from threading import Semaphore

import pytest

from tapwalk import api
from tapwalk.drive import overlap
from tapwalk.drive.overlap import OverlappingDevice
from tests.drive.test_settle import BEFORE, HALF, WHOLE
from tests.harness import explore

CANVAS = HALF
APP = """
from tapwalk_plugins.phone.kit import App, Button, Page, log, toast

app = App("org.example.talker")
app.screens["home"] = lambda ui: Page(
    "Home", Button("Toast", toast("Saved")), Button("Say", log("again")), Button("Idle", [])
)
"""


class Phone:
    """Its dump ends only when the reads that are `awaited` have been made."""

    info = api.DeviceInfo("test", "org.example")

    def __init__(self):
        self.shown, self.is_sound, self.awaited, self.now = BEFORE, True, 0, 1.0
        self.unread, self.calls, self._made = [], [], Semaphore(0)
        self.device = OverlappingDevice(self, lambda shown: shown is CANVAS)

    def dump(self, shown, *, alongside=0):
        self.shown, self.awaited, self._made = shown, alongside, Semaphore(0)
        self.calls.clear()
        self.device.snapshot()

    def snapshot(self):
        assert all(self._made.acquire(timeout=20) for _ in range(self.awaited))
        return self.shown

    def takes_concurrent_reads(self):
        return self.is_sound

    def toasts(self):
        unread, self.unread = self.unread, []
        return self._answer("toasts", unread)

    def screenshot(self):
        return self._answer("screenshot", self.shown.pose.encode())

    def _answer(self, call, answer):
        self.calls.append(call)
        self._made.release()
        if self.shown.front is None:
            raise api.DeviceError("no answer")
        return answer


@pytest.fixture
def phone(monkeypatch):
    made = Phone()
    monkeypatch.setattr(overlap, "monotonic", lambda: made.now)
    return made


def test_a_step_needs_no_call_after_its_last_dump(phone):
    phone.dump(WHOLE)
    for toast, alongside in [("Saving", 2), ("Saved", 1)]:
        phone.unread.append(toast)
        phone.device.expect_last_snapshot(with_picture=True)
        phone.dump(WHOLE, alongside=alongside)
    assert phone.device.toasts.take() == ["Saving", "Saved"]
    assert phone.device.screenshot() == WHOLE.pose.encode()
    assert phone.calls == ["toasts"]
    assert (phone.device.toasts.take(), bool(phone.device.screenshot())) == ([], True)
    assert phone.calls == ["toasts", "toasts", "screenshot"]


def test_a_picture_from_before_a_change_is_not_the_next_screens(phone, monkeypatch):
    phone.dump(BEFORE)
    phone.device.expect_last_snapshot(with_picture=True)
    with monkeypatch.context() as patch:
        patch.setattr(phone, "screenshot", lambda: phone._answer("screenshot", b"the splash"))
        phone.dump(WHOLE, alongside=2)
    phone.dump(WHOLE)
    assert phone.device.screenshot() == WHOLE.pose.encode()


def test_a_toast_late_in_a_slow_dump_belongs_to_its_step(phone):
    phone.device.expect_last_snapshot(with_picture=False)
    phone.dump(WHOLE, alongside=1)
    phone.unread, phone.now = ["Saved"], phone.now + 2
    assert phone.device.toasts.take() == ["Saved"]


def test_lines_that_nobody_takes_do_not_pile_up():
    inbox = overlap.Inbox(lambda: ["a line"] * 4000)
    for _ in range(3):
        inbox.fill()
    assert len(inbox.take()) == 5000


@pytest.mark.parametrize("change", [lambda p: p.dump(WHOLE), lambda p: p.device.expire()])
def test_a_later_screen_or_an_input_outdates_the_early_reads(phone, change):
    phone.dump(BEFORE)
    phone.unread.append("Early")
    phone.device.expect_last_snapshot(with_picture=True)
    phone.dump(BEFORE, alongside=2)
    change(phone)
    phone.shown, phone.unread = WHOLE, ["Late"]
    assert phone.device.toasts.take() == ["Early", "Late"]
    assert phone.device.screenshot() == WHOLE.pose.encode()


def test_a_canvas_is_pictured_with_each_dump_but_not_for_the_next_screen(phone):
    phone.dump(CANVAS)
    phone.dump(CANVAS, alongside=1)
    phone.device.screenshot()
    assert phone.calls == ["screenshot"]
    phone.dump(WHOLE, alongside=1)
    phone.device.screenshot()
    assert phone.calls == ["screenshot", "screenshot"]


@pytest.mark.parametrize("is_sound", [True, False])
def test_a_read_that_fails_or_cannot_be_made_early_is_made_later(phone, is_sound):
    phone.is_sound = is_sound
    phone.device.expect_last_snapshot(with_picture=True)
    phone.dump(api.Snapshot(None), alongside=2 if is_sound else 0)
    assert len(phone.calls) == (2 if is_sound else 0)
    phone.shown, phone.unread = WHOLE, ["Saved"]
    assert phone.device.toasts.take() == ["Saved"]
    assert phone.device.screenshot() == WHOLE.pose.encode()


def test_at_the_real_pace_a_toast_and_a_log_line_belong_to_their_own_tap(tmp_path):
    (tmp_path / "talker.py").write_text(APP)
    listed = ['findings.toasts=["Saved"]', 'findings.log_patterns=["again"]']
    chosen = ["phone.pace=real", "explore.screenshots=true", "explore.second_pass=false"]
    run = explore(tmp_path / "run", tmp_path / "talker.py", *listed, *chosen)
    labels = [line.get("label") for line in run.inputs]
    blamed = {each.kind: [labels[n - 1] for n in each.actions] for each in run.report.findings}
    assert blamed == {"toast": ["Toast"], "log": ["Say"]}
    assert len(list(run.folder.rglob("*.jpg"))) >= len(run.report.screens) == 1
