"""Tracks which browsers are logged in, and the flow folder that each may edit.

A browser sends the cookies of 127.0.0.1 to every port. So a session's pages live under a path that
cannot be guessed, and its cookie is for that path only. A server on another port never gets it.
"""

from __future__ import annotations

import secrets
import time
from dataclasses import dataclass, field
from hmac import compare_digest
from pathlib import Path

COOKIE = "tapwalk"
TICKET_SECONDS = 3600


@dataclass(frozen=True)
class Session:
    """The login of the browsers that edit one flow folder."""

    flows: Path
    root: str = field(default_factory=lambda: f"/ui/{secrets.token_urlsafe(12)}/")
    cookie: str = field(default_factory=secrets.token_urlsafe, repr=False)


@dataclass(frozen=True)
class Ticket:
    """A one-time permission to join a session, and the page to open afterwards."""

    session: Session
    page: str
    expires_at: float


class Sessions:
    """Issues tickets to the API, and checks tickets and cookies for `AuthMiddleware`."""

    def __init__(self) -> None:
        self._by_folder: dict[Path, Session] = {}
        self._tickets: dict[str, Ticket] = {}

    def invite(self, flows: Path, page: str) -> str:
        """Return a ticket that logs one browser in and takes it to a page."""
        now, name = time.time(), secrets.token_urlsafe(24)
        self._tickets = {key: each for key, each in self._tickets.items() if each.expires_at > now}
        session = self._by_folder.setdefault(flows, Session(flows))
        self._tickets[name] = Ticket(session, page, now + TICKET_SECONDS)
        return name

    def redeem(self, name: str) -> Ticket | None:
        ticket = self._tickets.pop(name, None)
        return ticket if ticket and ticket.expires_at > time.time() else None

    def find(self, path: str, cookies: list[str]) -> Session | None:
        for session in self._by_folder.values():
            owns_path = compare_digest(path[: len(session.root)].encode(), session.root.encode())
            has_cookie = any(compare_digest(c.encode(), session.cookie.encode()) for c in cookies)
            if owns_path and has_cookie:
                return session
        return None
