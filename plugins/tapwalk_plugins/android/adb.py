"""Streams to a phone through the adb server, each with a deadline for the whole exchange.

adbutils applies its timeout to each read rather than to the whole call, and sleeps 10 ms on every
close. The calls that are made at every step therefore use these sockets. adbutils is still used for
occasional work, such as listing devices and pushing files.
"""

from __future__ import annotations

import logging
import math
import os
import re
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from types import TracebackType
from typing import Self

from tapwalk.api import DeviceError, DeviceTimeout, InputError, NotDelivered
from tapwalk_plugins.android.settings import AndroidSettings

log = logging.getLogger(__name__)

LARGEST_REPLY = 64 * 2**20
_POLL_SECONDS = 0.1
_CONNECT_SECONDS = 10
_NETWORK_ADDRESS = re.compile(r"\S{1,255}:\d+")


@dataclass(frozen=True)
class AdbServer:
    """The address of an adb server, taken from the settings or the environment."""

    host: str
    port: int
    may_start: bool  # whether `adb start-server` would start this very server

    @classmethod
    def of(cls, settings: AndroidSettings) -> AdbServer:
        usual_port = os.environ.get("ANDROID_ADB_SERVER_PORT") or "5037"
        if not (usual_port.isdecimal() and 0 < int(usual_port) < 65536):
            raise InputError(f"ANDROID_ADB_SERVER_PORT is {usual_port!r}, which is not a port.")
        host = settings.adb_host or os.environ.get("ANDROID_ADB_SERVER_HOST") or "127.0.0.1"
        port = settings.adb_port or int(usual_port)
        return cls(host, port, host in ("127.0.0.1", "localhost") and port == int(usual_port))

    def __str__(self) -> str:
        return f"the adb server at {self.host}:{self.port}"

    def connect(self, timeout: float) -> socket.socket:
        try:
            return socket.create_connection((self.host, self.port), timeout)
        except OSError as error:
            raise NotDelivered(f"Cannot reach {self}: {error.strerror or error}") from error

    def reconnect(self, serial: str) -> None:
        """Have the server try to connect to a phone, if its serial is a network address.

        A restarted adb server finds phones on USB by itself, but not those on the network.
        """
        if not _NETWORK_ADDRESS.fullmatch(serial):
            return
        request = f"host:connect:{serial}"
        with suppress(DeviceError), Stream(self, [request], _CONNECT_SECONDS) as stream:
            log.debug("adb: %s", stream.read_to_end()[4:].decode(errors="replace"))


class _UnknownPhone(NotDelivered):
    """The adb server does not list the phone."""


class Stream:
    """A connection to one adb service on the phone, such as `shell:ls` or `tcp:9008`."""

    def __init__(
        self, server: AdbServer, requests: list[str], timeout: float, name: str = ""
    ) -> None:
        self._service = name or requests[-1]
        self._received = bytearray()
        self._timeout = timeout
        self._deadline = time.monotonic() + timeout
        self._socket = server.connect(timeout)
        try:
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            for request in requests:
                self._request(request)
        except BaseException:
            self.close()
            raise

    def send(self, data: bytes) -> None:
        try:
            self._socket.sendall(data)
        except OSError as error:
            raise DeviceError(f"The phone hung up on `{self._service}`: {error}") from error

    def read_to_end(self) -> bytes:
        self.ends_within(math.inf)
        return self.received

    def ends_within(self, seconds: float) -> bool:
        """Read into `received` for at most this long, and return whether the stream has ended."""
        until = min(time.monotonic() + seconds, self._deadline)
        try:
            while chunk := self._receive(2**18, until):
                self._received += chunk
                if len(self._received) > LARGEST_REPLY:
                    raise DeviceError(f"`{self._service}` sent more than {LARGEST_REPLY:,} bytes")
        except DeviceTimeout:
            if until == self._deadline:
                raise
            return False
        return True

    @property
    def received(self) -> bytes:
        return bytes(self._received)

    def read_waiting(self) -> bytes | None:
        """Return the bytes that have arrived, without blocking, or None if the stream has ended."""
        self._socket.setblocking(False)
        received = bytearray()
        try:
            while chunk := self._socket.recv(2**18):
                received += chunk
        except BlockingIOError:
            return bytes(received)
        except OSError:
            pass
        return None

    def close(self) -> None:
        self._socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        self.close()

    def _request(self, text: str) -> None:
        encoded = text.encode()
        self.send(b"%04x%s" % (len(encoded), encoded))
        if self._read_exactly(4) != b"OKAY":
            reason = self._read_exactly(int(self._read_exactly(4), 16)).decode(errors="replace")
            refusal = _UnknownPhone if reason.endswith("not found") else NotDelivered
            raise refusal(f"adb refused `{self._service}`: {reason}")

    def _read_exactly(self, count: int) -> bytes:
        received = b""
        while len(received) < count:
            chunk = self._receive(count - len(received), self._deadline)
            if not chunk:
                raise DeviceError(f"adb hung up on `{self._service}`")
            received += chunk
        return received

    def _receive(self, at_most: int, until: float) -> bytes:
        try:
            self._socket.settimeout(max(until - time.monotonic(), 0.001))
            return self._socket.recv(at_most)
        except TimeoutError:
            message = f"The phone did not answer `{self._service}` within {self._timeout:g} s"
            raise DeviceTimeout(message) from None
        except OSError as error:
            raise DeviceError(f"The phone hung up on `{self._service}`: {error}") from error


@dataclass(frozen=True)
class Link:
    """Opens streams to one phone, and runs shell commands on it."""

    server: AdbServer
    serial: str
    timeout: float

    def open(self, service: str, timeout: float | None = None, *, name: str = "") -> Stream:
        """Open a stream to an adb service.

        Pass `name` if the service string contains typed text. Error messages then show it instead.
        """
        requests, timeout = [f"host:transport:{self.serial}", service], timeout or self.timeout
        try:
            return Stream(self.server, requests, timeout, name)
        except _UnknownPhone:
            self.server.reconnect(self.serial)
            return Stream(self.server, requests, timeout, name)

    def shell(self, command: str, timeout: float | None = None, *, name: str = "") -> str:
        """Run a shell command and return its output.

        Quote every value that comes from outside with `shlex`. Pass `name` if the command may
        contain a secret. The log and error messages then show it instead of the command.
        """
        log.debug("shell %s", name or command)
        with self.open(f"shell:{command}", timeout, name=name) as stream:
            return stream.read_to_end().decode(errors="replace")

    def wait_for(self, command: str, is_done: Callable[[str], bool], seconds: float) -> bool:
        """Repeat a command until its output is as wanted. Return False if the time runs out."""
        give_up_at = time.monotonic() + seconds
        while not is_done(self.shell(command)):
            if time.monotonic() >= give_up_at:
                return False
            time.sleep(_POLL_SECONDS)
        return True
