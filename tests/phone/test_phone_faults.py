"""Faults, as a client with no recovery of its own meets them."""

import json
import socket
import time
from contextlib import suppress

import pytest
from lxml import etree

from tapwalk_plugins.android.adb import AdbServer
from tapwalk_plugins.phone.options import FAULTS

LAUNCH = "CLASSPATH=/sdcard/u2.jar app_process / com.wetest.uia2.Main -p 9008"


class Client:
    """Bare sockets to the phone's adb server. Nothing is retried, and no server is started."""

    def __init__(self, phone):
        self.phone = phone
        self.server = None

    def open(self, service):
        link = socket.create_connection(("127.0.0.1", self.phone.running.adb_port), 10)
        for request in (f"host:transport:{self.phone.running.serial}", service):
            link.sendall(f"{len(request):04x}{request}".encode())
            if link.recv(4) != b"OKAY":
                with link:
                    raise ConnectionError(link.recv(200))
        return link

    def shell(self, command):
        with self.open(f"shell:{command}") as link, link.makefile("rb") as output:
            return output.read().decode().strip()

    def start_server(self):
        self.shell("echo jar > /sdcard/u2.jar")
        self.server = self.open(f"shell:{LAUNCH}")
        return self.server.recv(1000)

    def post(self, method, *params, timeout=10):
        body = json.dumps({"id": 1, "method": method, "params": params})
        request = f"POST /jsonrpc/0 HTTP/1.0\r\nContent-Length: {len(body)}\r\n\r\n{body}"
        with self.open("tcp:9008") as link, link.makefile("rb") as response:
            link.settimeout(timeout)
            link.sendall(request.encode())
            return response.read().partition(b"\r\n\r\n")[2]

    def dump(self):
        xml = json.loads(self.post("dumpWindowHierarchy", False))["result"]
        return etree.fromstring(xml.encode())

    def answers(self, command, expected):
        with suppress(OSError):
            return expected in self.shell(command)

    @property
    def faults(self):
        return [line for line in self.phone.journal if line["event"] == "fault"]


def eventually(condition):
    deadline = time.monotonic() + 20
    while not (outcome := condition()) and time.monotonic() < deadline:
        time.sleep(0.01)
    return outcome


@pytest.fixture
def struck(boot):
    """A client whose phone, with its app and server running, has just had this fault."""

    def strike(kind, seconds=600):
        client = Client(boot("demo", faults=[kind], fault_every=1, fault_seconds=seconds))
        client.start_server()
        with suppress(OSError):
            client.shell(f"am start -W -n {client.phone.launcher}")
        while not client.faults:
            with suppress(OSError):
                client.shell("true")
        assert [line["fault"] for line in client.faults] == [kind]
        return client

    return strike


@pytest.mark.parametrize("kind", ["cable", "adb", "reboot", "forgotten"])
def test_a_phone_is_out_of_reach_while_its_link_is_down(struck, kind):
    client = struck(kind)
    assert not client.answers("echo here", "here")
    client.phone.running.close()
    assert client.phone.running.process.returncode == 0


@pytest.mark.parametrize("kind", ["cable", "adb"])
def test_a_phone_comes_back_with_its_app_but_not_its_server(struck, kind):
    client = struck(kind, 0.1)
    assert eventually(lambda: client.answers("ps", client.phone.package))
    assert "app_process" not in client.shell("ps")


def test_a_reboot_loses_app_and_log_and_ends_at_the_keyguard(struck):
    client = struck("reboot", 3)
    assert client.faults[0]["to"] == "home"
    booting = "echo [; getprop sys.boot_completed; pm list packages; dumpsys power"
    expected = "[\n\ncmd: Can't find service: package\nCan't find service: power"
    assert eventually(lambda: client.answers(booting, expected))
    assert eventually(lambda: client.answers("getprop sys.boot_completed", "1"))
    assert "showing=true" in client.shell("dumpsys window policy")
    assert client.shell(f"logcat -b all -d; pidof {client.phone.package} app_process") == ""


def test_a_killed_server_can_be_started_again(struck):
    client = struck("server-killed")
    with pytest.raises(ConnectionError):
        client.dump()
    client.start_server()
    assert len(client.dump())


def test_a_hung_server_answers_nothing_until_it_is_replaced(struck):
    client = struck("server-hung", 0.01)
    with pytest.raises(TimeoutError):
        client.post("deviceInfo", timeout=0.3)
    client.shell("pkill -f uia2")
    client.start_server()
    assert len(client.dump())


def test_another_client_takes_the_phone(struck):
    assert "already registered" in struck("other-client").shell(LAUNCH)


def test_a_touch_lands_though_its_reply_is_lost(boot):
    client = Client(boot("demo", faults=["lost-reply"], fault_every=1))
    client.start_server()
    sent = 1
    while client.post("click", 5, 1200):
        sent += 1
    assert [line["event"] for line in client.phone.journal] == ["tap"] * sent + ["fault"]


def test_dumps_come_empty(struck):
    assert len(struck("empty-dumps").dump()) == 0


def test_dumps_are_nonsense(struck):
    client = struck("nonsense-dumps")
    for _ in range(20):
        with pytest.raises((ValueError, AttributeError, etree.XMLSyntaxError)):
            client.dump()


def test_a_blank_server_gives_one_empty_node_until_it_is_replaced(struck):
    client = struck("blank-dumps", 0.01)
    assert client.dump().xpath("//node/@package") == ["android"]
    client.shell("pkill -f uia2")
    client.start_server()
    assert client.phone.package in client.dump().xpath("//node/@package")


def test_the_screen_goes_off_and_locks(struck):
    state = struck("screen-off").shell("dumpsys power; dumpsys window policy")
    assert "mWakefulness=Asleep" in state and "showing=true" in state


def test_every_fault_passes_and_the_seed_sets_their_order(boot):
    def history(seed):
        phone = boot("demo", faults=["all"], fault_every=2, fault_seconds=0.02, seed=seed)
        client, adb = Client(phone), AdbServer("127.0.0.1", phone.running.adb_port, False)
        client.shell("input keyevent 0")
        while len(client.faults) <= len(FAULTS):
            try:
                client.post("click", 5, 1200, timeout=0.2)
                needs_help = [line["fault"] for line in client.faults[-1:]] == ["blank-dumps"]
            except OSError:
                needs_help = True
            if needs_help:
                adb.reconnect(phone.running.serial)
                with suppress(OSError):
                    client.shell("pkill -f uia2")
                    client.start_server()
        return [line["fault"] for line in client.faults if line["fault"] != "lost-reply"][
            : len(FAULTS) - 1
        ]

    first = history(1)
    assert {*first, "lost-reply"} == set(FAULTS)
    assert history(1) == first != history(2)
