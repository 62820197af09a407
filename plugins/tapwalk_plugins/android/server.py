"""uiautomator2's server on the phone: starting it, calling it and stopping it.

uiautomator2 pushes and launches the server. Its own client is not used, because it applies no
timeout and, after some errors, sends the same call again, which would repeat a tap.
"""

from __future__ import annotations

import atexit
import json
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

import uiautomator2
from uiautomator2.exceptions import AccessibilityServiceAlreadyRegisteredError

from tapwalk.api import Busy, DeviceError, DeviceTimeout, ReplyLost
from tapwalk_plugins.android.adb import Link
from tapwalk_plugins.android.injection import check_not_refused
from tapwalk_plugins.android.phones import adb_client

log = logging.getLogger(__name__)

PORT = 9008
_START_TIMEOUT = 60
_GRACE_SECONDS = 2
_SLOW_SECONDS = 5
_PING = b"GET /ping HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"
_SIGNS_OF_DEATH = (b"UiAutomation not connected", b"DeadObjectException", b"DeadSystem")
_REQUEST = (
    b"POST /jsonrpc/0 HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
    b"Content-Type: application/json; charset=UTF-8\r\nContent-Length: %d\r\n\r\n%s"
)


class CallFailed(DeviceError):
    """The server is working, but it answered the call with an error."""


class NodeNotFound(CallFailed):
    """No node matches the selector."""


class _NoReply(DeviceError):
    """The server's response was missing or could not be parsed."""


class AutomationServer:
    """Starts, calls and stops uiautomator2's server on one phone.

    `is_sound` is False until `restart` succeeds, and becomes False again when the server fails.
    """

    def __init__(self, link: Link) -> None:
        self._link = link
        self._session: Any = None
        self.is_sound = False

    def require_free(self) -> None:
        """Raise `Busy` if another client is using the phone's automation server.

        The server lives only as long as the stream that started it, so a server that answers is in
        use.
        """
        give_up_at = time.monotonic() + _GRACE_SECONDS  # its owner may have died just now
        while self._answers():
            if time.monotonic() > give_up_at:
                raise Busy(
                    f"Another tapwalk or uiautomator2 client is using {self._link.serial}. If none "
                    f"is, end its server with: adb -s {self._link.serial} shell pkill -f uia2.Main"
                )
            time.sleep(0.1)

    def _answers(self) -> bool:
        with suppress(DeviceError), self._link.open(f"tcp:{PORT}", _GRACE_SECONDS) as stream:
            stream.send(_PING)
            return stream.read_to_end().endswith(b"pong")
        return False

    def restart(self) -> None:
        self.stop()
        started: Future[Any] = Future()
        # Start it on a separate thread, which is the only way to put a deadline on uiautomator2.
        threading.Thread(target=self._start, args=[started], daemon=True).start()
        try:
            self._session = started.result(_START_TIMEOUT)
        except TimeoutError:
            message = f"The automation server did not start within {_START_TIMEOUT} s"
            raise DeviceTimeout(message) from None
        except AccessibilityServiceAlreadyRegisteredError as error:
            raise DeviceError(
                "Another automation client (Appium, Maestro or a UI test) holds this phone, and "
                "Android allows only one. Stop it first."
            ) from error
        except Exception as error:  # uiautomator2 lets errors of three libraries through
            raise DeviceError(f"The automation server did not start: {error}") from error
        atexit.unregister(self._session.stop_uiautomator)
        self.is_sound = True

    def _start(self, started: Future[Any]) -> None:
        try:
            phone = adb_client(self._link.server).device(self._link.serial)
            started.set_result(uiautomator2.connect(phone))
        except Exception as error:
            started.set_exception(error)

    def stop(self) -> None:
        """Stop the server, even if another client started it.

        It must not be left running, because it gives a shell to anyone who can reach its port.
        """
        self.is_sound = False
        if self._session is not None:
            self._session.stop_uiautomator(wait=False)
            self._session = None
        with suppress(DeviceError):
            # The brackets keep the pattern from matching the shell that runs it.
            self._link.shell("pkill -f 'com.wetest.uia2.Mai[n]'", timeout=5)

    def call(
        self, method: str, *params: object, when_slow: Callable[[], None] | None = None
    ) -> Any:
        """Make one JSON-RPC call, without retrying, and return its result.

        `when_slow` is called if the answer takes over 5 s. The parameters are not logged, because
        they can contain typed text.
        """
        log.debug("rpc %s", method)
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()
        try:
            # Use a new stream and one write. On a reused one, each reply waits 40 ms for an ACK.
            with self._link.open(f"tcp:{PORT}") as stream:
                stream.send(_REQUEST % (len(body), body))
                if when_slow and not stream.ends_within(_SLOW_SECONDS):
                    when_slow()
                return _result(method, stream.read_to_end())
        except CallFailed:
            raise
        except DeviceError as error:
            if isinstance(error, _NoReply) and self._answers():
                raise ReplyLost(str(error)) from error
            self.is_sound = False
            raise


def _result(method: str, response: bytes) -> Any:
    try:
        reply = json.loads(response.partition(b"\r\n\r\n")[2])
        if "error" not in reply:
            return reply["result"]
        message = str(reply["error"]["message"])
    except (ValueError, KeyError, TypeError):
        raise _NoReply(f"The phone's answer to {method} was lost or cut short") from None
    if message == "java.lang.SecurityException":
        check_not_refused(str(reply["error"].get("data")))
    if "UiObjectNotFoundException" in message or "StaleObjectException" in message:
        raise NodeNotFound(message)
    is_dead = any(sign in response for sign in _SIGNS_OF_DEATH)
    raise (DeviceError if is_dead else CallFailed)(f"{method} failed on the phone: {message}")
