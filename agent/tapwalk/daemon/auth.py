"""Admits the user's own programs and pages to the daemon, and refuses the pages of other sites."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import partial
from hmac import compare_digest

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import (
    HTMLResponse,
    JSONResponse,
    PlainTextResponse,
    RedirectResponse,
    Response,
)
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tapwalk.daemon.home import HOST
from tapwalk.daemon.sessions import COOKIE, Sessions
from tapwalk.report.templating import templates

_OTHER_SITES = "Requests from the pages of other sites are refused."
_NOT_LOGGED_IN = "This browser is not logged in"
_LOG_IN = "Run `tapwalk ui` for an address that logs this browser in."
_SAFEGUARDS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline';"
        " img-src 'self' data:; connect-src 'self'; form-action 'none'; base-uri 'none';"
        " frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"error": message}, status, headers)


class AuthMiddleware:
    """Authenticates every request, and passes it to the API or to the pages.

    The token opens the API, and a session's cookie opens the pages. Neither opens the other.
    """

    def __init__(
        self, api: ASGIApp, pages: ASGIApp, sessions: Sessions, token: str, port: int
    ) -> None:
        self._api = api
        self._pages = pages
        self._sessions = sessions
        self._token = token.encode()
        self._hosts = [f"{HOST}:{port}", f"localhost:{port}"]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._answerer(scope)(scope, receive, partial(_send_safeguarded, send))

    def _answerer(self, scope: Scope) -> ASGIApp:
        headers, path = Headers(scope=scope), scope["path"]
        if objection := self._objection_to_source(headers):
            return objection
        if path.startswith("/login/") and scope["method"] == "GET":
            return self._log_in(path.removeprefix("/login/"), headers)
        if not path.startswith(("/ui/", "/api/")) and _wants_a_page(headers):
            return _logged_out(_NOT_LOGGED_IN, headers)
        if not path.startswith("/ui/"):
            return self._objection_to_token(headers) or self._api
        if scope["method"] not in ("GET", "HEAD") and "origin" not in headers:
            return refusal(403, "A change must come from one of the daemon's own pages.")
        # Read every cookie of that name, since a page on another port can plant one more.
        cookies = re.findall(rf"(?:^|;) *{COOKIE}=([\w-]+)", ";".join(headers.getlist("cookie")))
        scope["session"] = self._sessions.find(path, cookies)
        if scope["session"] is None:
            return _logged_out(_NOT_LOGGED_IN, headers)
        return self._pages

    def _objection_to_source(self, headers: Headers) -> Response | None:
        # A page can have its own name resolve to loopback, but it cannot forge these three.
        if headers.get("host", "").lower() not in self._hosts:
            return refusal(403, f"The Host must be {' or '.join(self._hosts)}.")
        own_origins = [f"http://{host}" for host in self._hosts]
        if any(origin not in own_origins for origin in headers.getlist("origin")):
            return refusal(403, _OTHER_SITES)
        # A link or a picture sends no Origin, and to a cookie another port is the same site.
        if headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
            return refusal(403, f"{_OTHER_SITES} Paste the address into the address bar.")
        return None

    def _objection_to_token(self, headers: Headers) -> Response | None:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        if compare_digest(token.strip().encode(), self._token) and scheme.lower() == "bearer":
            return None
        message = (
            "The token is missing or wrong. Send `Authorization: Bearer TOKEN`, with the content of"
            " the file `token` in the daemon's home. For the pages, run `tapwalk ui`."
        )
        return refusal(401, message, {"WWW-Authenticate": "Bearer"})

    def _log_in(self, name: str, headers: Headers) -> Response:
        ticket = self._sessions.redeem(name)
        if ticket is None:
            return _logged_out("This address was used already, or is too old", headers)
        root, cookie = ticket.session.root, ticket.session.cookie
        response = RedirectResponse(root + ticket.page, 303)
        response.set_cookie(COOKIE, cookie, path=root, httponly=True, samesite="strict")
        return response


def _wants_a_page(headers: Headers) -> bool:
    return "text/html" in headers.get("accept", "")


def _logged_out(reason: str, headers: Headers) -> Response:
    """Refuse a request. The page sends a browser that has a login on to its runs."""
    if not _wants_a_page(headers):
        return PlainTextResponse(f"{reason}. {_LOG_IN}", 401)
    html = templates("tapwalk.daemon").get_template("logged_out.html").render(reason=reason)
    # It names its own script by hash, in a policy of its own.
    return HTMLResponse(html, 401, {"Content-Security-Policy": "frame-ancestors 'none'"})


async def _send_safeguarded(send: Send, message: Message) -> None:
    if message["type"] == "http.response.start":
        headers = MutableHeaders(scope=message)
        for name, value in _SAFEGUARDS.items():
            headers.setdefault(name, value)
    await send(message)
