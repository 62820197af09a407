"""Who may talk to the daemon: a program of its user, and no web page from elsewhere."""

from __future__ import annotations

from collections.abc import Mapping
from hmac import compare_digest

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from tapwalk.daemon.home import HOST


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"error": message}, status, headers)


class Gate:
    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app = app
        self._token = token.encode()
        self._hosts = [f"{HOST}:{port}", f"localhost:{port}"]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        respond = self._objection(Headers(scope=scope)) or self._app
        await respond(scope, receive, send)

    def _objection(self, headers: Headers) -> JSONResponse | None:
        # A page can have its own name resolve to loopback, but it cannot forge these two.
        if headers.get("host", "").lower() not in self._hosts:
            return refusal(403, f"The Host must be {' or '.join(self._hosts)}.")
        own_origins = [f"http://{host}" for host in self._hosts]
        if any(origin not in own_origins for origin in headers.getlist("origin")):
            return refusal(403, "Requests from the pages of other sites are refused.")
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if not (compare_digest(token.strip().encode(), self._token) and scheme.lower() == "bearer"):
            message = (
                "The token is missing or wrong. Send `Authorization: Bearer TOKEN`, with the"
                " content of the file `token` in the daemon's home."
            )
            return refusal(401, message, {"WWW-Authenticate": "Bearer"})
        return None
