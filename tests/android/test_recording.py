"""Recording on the virtual phone. The person's finger is `sendevent`, and the journal judges."""

import json
import signal
import subprocess
import time
from contextlib import contextmanager

import tomli

from tapwalk import api
from tapwalk_plugins.android.adb import AdbServer, Link
from tapwalk_plugins.android.dump import parse_dump
from tapwalk_plugins.android.windows import Scene
from tests import harness
from tests.apps.wallet import PASSWORD, PIN

WIDTH, HEIGHT = 1080, 2400
TOUCH, KEYS = "sendevent /dev/input/event2", "sendevent /dev/input/event0"
LIFT = f"{TOUCH} 3 57 -1; {TOUCH} 0 0 0"


class Person:
    """Sees the screen by a dump of their own, and takes a moment between two deeds."""

    def __init__(self, phone, moment):
        self.link = Link(AdbServer("127.0.0.1", phone.adb_port, False), phone.serial, 10)
        self.package, self.moment = phone.package, moment

    def sees(self):
        call = {"jsonrpc": "2.0", "id": 1, "method": "dumpWindowHierarchy", "params": [False, 50]}
        body = json.dumps(call).encode()
        head = b"POST /jsonrpc/0 HTTP/1.1\r\nConnection: close\r\nContent-Length: %d\r\n\r\n"
        with self.link.open("tcp:9008") as stream:
            stream.send(head % len(body) + body)
            xml = json.loads(stream.read_to_end().partition(b"\r\n\r\n")[2])["result"]
        return parse_dump(xml.encode(), Scene(app=self.package))

    def finds(self, label):
        for _ in range(40):
            shown = self.sees()
            for window in filter(None, [shown.front, *shown.overlays]):
                for node in window.nodes:
                    if node.takes_touch and node.label == label:
                        return node.bounds.center
            time.sleep(self.moment)
        raise AssertionError(f"{label} does not show")

    def does(self, *commands):
        assert self.link.shell("; ".join(commands)) == ""
        time.sleep(self.moment)

    def taps(self, *labels):
        for label in labels:
            self.does(landing(*self.finds(label)), LIFT)

    def types(self, text):
        self.does(*(f"{landing(*self.finds(letter))}; {LIFT}" for letter in text))

    def holds(self, label):
        self.does(landing(*self.finds(label)))
        time.sleep(0.45)
        self.does(LIFT)

    def swipes_up(self):
        self.does(landing(540, 2000), moving(540, 700), LIFT)

    def goes_back(self, times=1):
        self.does(*[f"{KEYS} 1 158 1; {KEYS} 0 0 0; {KEYS} 1 158 0; {KEYS} 0 0 0"] * times)


def moving(x, y):
    across, down = x * 4096 // WIDTH, y * 4096 // HEIGHT
    return f"{TOUCH} 3 53 {across}; {TOUCH} 3 54 {down}; {TOUCH} 0 0 0"


def landing(x, y):
    return f"{TOUCH} 3 57 1; {moving(x, y)}"


@contextmanager
def recording(folder, ending=signal.SIGINT, moment=0.25, **options):
    with harness.attached(folder, "wallet", **options) as phone:
        command = [*harness.TAPWALK, "record", phone.package, "--out", folder / "flow.toml"]
        with subprocess.Popen(
            [*command, *phone.options], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        ) as recorder:
            try:
                assert recorder.stdout.readline().startswith("Recording.")
                person = Person(phone, moment)
                person.console = recorder.stdout
                yield person
            finally:
                recorder.send_signal(ending)
            said = recorder.stdout.read()
    assert "Traceback" not in said and recorder.returncode in (0, -signal.SIGKILL), said
    for secret in (PASSWORD, PIN):
        assert secret not in said + (folder / "flow.toml").read_text()


def steps_of(folder):
    return tomli.loads((folder / "flow.toml").read_text())["step"]


def played(folder, monkeypatch, *settings):
    monkeypatch.setenv("PASSWORD", PASSWORD)
    monkeypatch.setenv("PIN", PIN)
    device, run = f"virtual:{harness.app_path('wallet')}", folder / "run"
    report = api.play(
        folder / "flow.toml", device=device, out=run, settings=harness.settings_with(*settings)
    )
    assert report.exit_status == 0
    assert not harness.files_holding(run, PASSWORD)
    return harness.Explored(run).effects


def use_the_tree(person):
    person.taps("Name")
    person.types("ann")
    person.taps("Password")
    person.types(PASSWORD)
    person.goes_back()
    person.taps("Enter")
    person.holds("Card")
    person.taps("Towns")
    person.swipes_up()
    person.taps("Town 14", "Filter")
    person.goes_back(times=2)
    person.taps("Lock", *PIN[:2])
    person.does(landing(540, 2100), LIFT)  # misses every key
    person.taps(*PIN[2:], *PIN, "Card")


def test_a_recording_holds_no_secret_and_plays_back(tmp_path, monkeypatch):
    with recording(tmp_path) as person:
        use_the_tree(person)
    steps = steps_of(tmp_path)
    assert [step["do"] for step in steps] == [
        *("launch", "type", "type", "tap", "long_tap", "tap", "scroll_to", "tap"),
        *("tap", "back", "back", "tap", "keypad", "keypad", "tap"),
    ]
    assert (steps[1]["label"], steps[1]["value"]) == ("Name", "ann")
    assert [step["env"] for step in steps if "env" in step] == ["PASSWORD", "PIN", "PIN"]
    by_hand = ["ann entered", "card held", "town 14", "right PIN", "right PIN", "card tapped"]
    assert harness.Explored(tmp_path).effects == by_hand == played(tmp_path, monkeypatch)


def test_touches_on_a_canvas_are_read_by_ocr_and_survive_a_kill(tmp_path, monkeypatch):
    """The places are those of the app's layout, which no dump shows."""
    with recording(tmp_path, signal.SIGKILL, moment=0.4) as person:
        person.taps("Board")
        x, y = 1800, 300  # "Defend", on a display that has turned while the panel has not
        person.does(landing(WIDTH - y, x), LIFT)
        person.goes_back()
        person.taps("Safe")
        places = [divmod(int(digit) - 1, 3) for digit in PIN]
        person.does(*(f"{landing(200 + 340 * x, 408 + 158 * y)}; {LIFT}" for y, x in places))
        person.taps("Card")
        assert any('"Card"' in line for line in person.console)
    assert harness.Explored(tmp_path).effects == ["defended", "right PIN", "card tapped"]
    steps = steps_of(tmp_path)
    assert " ".join(step["do"] for step in steps) == "launch tap tap back tap keypad tap"
    assert steps[2]["on"] == {"text": "Defend"} and steps[2]["vision"]["confidence"] > 60
    assert steps[5] == {"do": "keypad", "env": "PIN"}
    assert played(tmp_path, monkeypatch) == ["defended", "right PIN", "card tapped"]
