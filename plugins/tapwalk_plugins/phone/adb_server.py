"""A private adb server. It scans for no devices, and sees only those passed to `connect`."""

from __future__ import annotations

import os
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_START_SECONDS = 20
_POLL_SECONDS = 0.005
_PORTS_TRIED = 3


class AdbServerError(Exception):
    """The private adb server could not be started, or stopped answering."""


class AdbServer:
    """Runs an adb server as a child process.

    The constructor returns without waiting, so the caller can do other work while the server
    starts. `connect` waits until it is ready.
    """

    def __init__(self, adb: str, home: Path, port: int = 0) -> None:
        self._adb = adb
        self._home = home
        self._wanted_port = port
        self._start()

    def connect(self, serial: str) -> None:
        """Attach the device that listens at this address, and wait until it can be used."""
        self._wait_until_listening()
        self._wanted_port = self.port  # Clients may know the port now, so restarts must keep it.
        self._insist(f"host:connect:{serial}", serial, until="device")

    def disconnect(self, serial: str) -> None:
        self._insist(f"host:disconnect:{serial}", serial, until="not found")

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()

    @contextmanager
    def killed(self) -> Iterator[None]:
        """Kill the server for the duration of the block, then start it again on the same port."""
        self.stop()
        # Bind the port without listening. Clients are then refused, but none of them can take it by
        # running `adb start-server`, whose server would scan for real phones.
        with socket.socket() as placeholder:
            placeholder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            with suppress(OSError):  # If the port is still taken later, `_start` reports it.
                placeholder.bind(("127.0.0.1", self.port))
            placeholder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 0)
            yield
        self._start()

    def _insist(self, request: str, serial: str, *, until: str) -> None:
        """Repeat a request until the device reaches the state `until`.

        One request is not always enough, because adb also reconnects by itself.
        """
        deadline = time.monotonic() + _START_SECONDS
        try:
            while True:
                said = self._ask(request)
                if self._ask(f"host-serial:{serial}:get-state").endswith(until):
                    return
                if time.monotonic() > deadline:
                    raise AdbServerError(f"adb could not do {request}: {said}")
                time.sleep(_POLL_SECONDS)
        except OSError as error:
            raise AdbServerError(f"the private adb server stopped answering: {error}") from None

    def _start(self) -> None:
        # Binding first also checks that a requested port does not belong to another server.
        try:
            with socket.create_server(("127.0.0.1", self._wanted_port)) as probe:
                self.port: int = probe.getsockname()[1]
        except OSError as error:
            cause = os.strerror(error.errno or 0)
            raise AdbServerError(f"cannot use port {self._wanted_port} for adb: {cause}") from None
        environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("ADB", "ANDROID"))
        }
        # Without these it scans USB, emulator ports and mDNS, and could attach a real phone.
        environment |= {"ADB_USB": "0", "ADB_EMU": "0", "ADB_MDNS": "0"}
        environment |= {"HOME": str(self._home), "TMPDIR": str(self._home)}
        with (self._home / "adb.log").open("wb") as log:
            try:
                self._process = subprocess.Popen(
                    [self._adb, "-L", f"tcp:{self.port}", "server", "nodaemon"],
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                )
            except OSError as error:
                raise AdbServerError(f"cannot run {self._adb}: {error.strerror}") from None

    def _wait_until_listening(self) -> None:
        for attempt in range(_PORTS_TRIED):
            if attempt:  # Something else may have taken the free port in the meantime.
                self.stop()
                self._start()
            deadline = time.monotonic() + _START_SECONDS
            while self._process.poll() is None and time.monotonic() < deadline:
                try:
                    self._ask("host:version")
                except OSError:
                    time.sleep(_POLL_SECONDS)
                else:
                    return
        said = (self._home / "adb.log").read_text(errors="replace").strip()
        raise AdbServerError(f"{self._adb} did not start a server: {said[-300:] or 'no message'}")

    def _ask(self, request: str) -> str:
        with socket.create_connection(("127.0.0.1", self.port), _START_SECONDS) as link:
            link.sendall(f"{len(request):04x}{request}".encode())
            with link.makefile("rb") as replies:
                head = replies.read(8)
                if head[:4] not in (b"OKAY", b"FAIL"):
                    raise ConnectionError("not an adb server's reply")
                return replies.read(int(head[4:], 16)).decode(errors="replace")
