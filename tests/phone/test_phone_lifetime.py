"""Starting a phone, and leaving nothing behind."""

import json
import os
import signal
import socket
import subprocess
import sys
import time

import pytest

from tapwalk.api import InputError, TapwalkError
from tapwalk_plugins.phone.launcher import start_phone

COMMAND = "from tapwalk_plugins.phone.command import phone; phone()"


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", int(port))) == 0


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_the_phone_and_its_adb_server_end_with_their_parent(tmp_path, ending):
    with subprocess.Popen(
        [sys.executable, "-c", COMMAND, "--json"],
        stdout=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as parent:
        try:
            facts = json.loads(parent.stdout.readline())
            ports = [facts["adb_port"], facts["serial"].partition(":")[2]]
            assert facts["package"] == "org.tapwalk.demo"
            assert all(map(listening, ports)) and any(tmp_path.iterdir())
        finally:
            parent.send_signal(ending)
    assert parent.returncode == (-ending if ending == signal.SIGKILL else 0)
    assert eventually(lambda: not any(map(listening, ports)) and not any(tmp_path.iterdir()))


def test_closing_clears_up_after_a_phone_that_was_killed():
    with start_phone("demo") as phone:
        phone.process.kill()
    assert eventually(lambda: not listening(phone.adb_port))
    assert not phone.home.exists()


def test_the_journal_is_appended_to(tmp_path, boot):
    journal = tmp_path / "phone0.jsonl"
    journal.write_text('{"event": "earlier"}\n')
    phone = boot("demo")
    phone.launch()
    assert [line["event"] for line in phone.journal] == ["earlier", "launch"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("recording.json", "{}", "recording.json: package: Field required"),
        ("app.py", "x = 1\n1 / 0", "app.py: line 2: ZeroDivisionError"),
        ("app.py", "x = 1", "app.py: it must define `app"),
    ],
)
def test_a_broken_app_is_refused_and_leaves_no_journal(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        start_phone(str(tmp_path / name), journal=tmp_path / "run" / "phone.jsonl")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("app", "options", "message"),
    [
        ("dmeo", {}, "Did you mean demo"),
        ("demo", {"pace": "rael"}, "Did you mean real"),
        ("demo", {"android": 6}, "Android 7 to 16"),
        ("demo", {"faults": ["cabel"]}, "Did you mean cable"),
        ("demo", {"fault_every": 0}, "at least 1 input apart"),
        ("demo", {"fault_seconds": float("nan")}, "more than 0 seconds"),
        ("demo", {"count": 0}, "1 to 64 phones"),
    ],
)
def test_a_wrong_choice_is_refused(app, options, message):
    with pytest.raises(InputError, match=message):
        start_phone(app, **options)


@pytest.mark.parametrize("option", ["port", "adb_port"])
def test_a_port_in_use_is_refused(option):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(TapwalkError, match="cannot use port"),
    ):
        start_phone("demo", **{option: taken.getsockname()[1]})
