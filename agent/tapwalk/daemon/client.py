"""The HTTP client through which the commands reach the daemon."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from shlex import quote
from typing import Any

from tapwalk.daemon.home import HOST, Home, default_home
from tapwalk.errors import InputError, TapwalkError

Json = dict[str, Any]

_TIMEOUT_SECONDS = 60


class NoDaemon(InputError):
    """No daemon is running in this home."""


class NoAnswer(TapwalkError):
    """A daemon or a Temporal server is there, but did not answer."""


class Client:
    """Calls the API of the daemon in one home. It reads the port and the token for every call."""

    def __init__(self, home: Home) -> None:
        self._home = home

    def status(self) -> Json:
        return self._call("GET", "status")

    def job(self, number: int) -> Json:
        return self._call("GET", f"jobs/{number}")

    def submit(self, request: Mapping[str, object]) -> Json:
        return self._call("POST", "jobs", json.dumps(request))

    def stop(self, number: int) -> Json:
        return self._call("POST", f"jobs/{number}/stop")

    def login_url(self, flows: Path, flow: str | None) -> str:
        """Return an address that logs one browser in."""
        body = json.dumps({"flows": str(flows), "flow": flow})
        return str(self._call("POST", "logins", body)["url"])

    def _call(self, method: str, path: str, body: str | None = None) -> Json:
        home = self._home
        port = home.live_port()
        if port is None:
            option = "" if home.path == default_home() else f" --home {quote(str(home.path))}"
            raise NoDaemon(
                f"No daemon is running in {home.path}. Start one with `tapwalk daemon{option}`."
            )
        headers = {"Authorization": f"Bearer {self._token()}", "Content-Type": "application/json"}
        try:
            # Not urllib, which would send the token to any proxy that the environment names.
            with closing(HTTPConnection(HOST, port, timeout=_TIMEOUT_SECONDS)) as connection:
                connection.request(method, f"/api/{path}", body, headers)
                response = connection.getresponse()
                answer: Json = json.load(response)
        except (OSError, HTTPException, ValueError) as error:
            raise NoAnswer(f"The daemon in {home.path} did not answer: {error}") from error
        if response.status == 401:
            raise InputError(f"The daemon refused the token in {home.token}. Restart the daemon.")
        if response.status >= 400:
            raise (InputError if response.status < 500 else TapwalkError)(answer["error"])
        return answer

    def _token(self) -> str:
        try:
            return "".join(self._home.read_token().split())
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot read {self._home.token}. Restart the daemon.") from error


@dataclass(frozen=True)
class Patience:
    """How often to ask `who` for news, and how long to wait while it is being restarted."""

    who: str = "The daemon"
    poll_seconds: float = 0.2
    restart_seconds: float = 60


def polling(
    ask: Callable[[], Json], on_silence: Callable[[], object], patience: Patience
) -> Iterator[Json]:
    """Yield one answer after another, and wait out a restart of whatever is asked."""
    yield ask()
    give_up_at = None
    while True:
        time.sleep(patience.poll_seconds)
        try:
            answer = ask()
        except (NoDaemon, NoAnswer):
            if give_up_at is None:
                give_up_at = time.monotonic() + patience.restart_seconds
                on_silence()
            elif time.monotonic() > give_up_at:
                sequel = "Its unfinished jobs go on when it is started again."
                raise TapwalkError(f"{patience.who} is gone. {sequel}") from None
        else:
            give_up_at = None
            yield answer
