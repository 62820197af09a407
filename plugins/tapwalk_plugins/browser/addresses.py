"""Decides which URLs belong to the site, and which of them lead to the same screen."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from ipaddress import IPv6Address
from unicodedata import normalize
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from tapwalk.api import InputError

DATA = "*"
# Matches a number, a date, a UUID or a token. A name such as `v2` or `step1` is not data.
_DATA_SEGMENT = re.compile(r"[\d\W_]+|.*\d{3}.*|(?=.*\d)[0-9a-f-]{8,}|.{48,}|.*@.*", re.I | re.S)
_EXTENSION = re.compile(r"(.+?)(\.[a-z]{2,5})?", re.S)
_ROUTE_NAME = re.compile(r"[^\W\d][^=]*")  # excludes `#3`, and state such as `#sort=name`
# These are the query keys that sites commonly use to choose a page.
_ROUTE_KEYS = frozenset(
    (
        *("page", "p", "view", "screen", "tab", "section", "route", "r", "module", "controller"),
        *("action", "act", "do", "task"),
    )
)
_DEFAULT_PORTS = {"http": "80", "https": "443"}
_PORT = re.compile(r":0*(\d*)$")
_WILDCARDS = {"*": ".*", "?": "."}
_PART_OF_GLOB = re.compile(r"\[(?P<unless>!)?(?P<choices>(\w(-\w)?)+)\]|.")
_NO_PLACES = frozenset((DATA, "first", "last", "next", "prev", "all", "grid", "list", "table"))


def is_url(app: str) -> bool:
    return app.lower().startswith(("http://", "https://", "file://"))


class Site:
    """The site under test: its start URL, and the other origins that count as part of it."""

    def __init__(self, start: str, origins: Iterable[str]) -> None:
        try:
            self._start = parts = urlsplit(start)
            is_whole = (
                is_url(start) and (parts.scheme == "file" or parts.hostname) and parts.port != 0
            )
        except ValueError:
            is_whole = False
        if "@" in start.partition("//")[2].partition("/")[0]:
            raise InputError(
                "A URL is stored with the run, so it cannot hold a name or a password."
            )
        if not is_whole:
            wrong = f"{start} is not a URL" if start else "The browser needs a URL"
            raise InputError(f"{wrong}. Give one such as http://localhost:8000/.")
        self.start = start
        self._netloc = _as_loaded(parts.scheme, parts.netloc)
        self.origin = f"{parts.scheme}://{self._netloc}"
        self.host = parts.hostname or "file"
        own = f"({parts.scheme}|https)://(www\\.)?{re.escape(self._netloc.removeprefix('www.'))}"
        others = [_pattern_of(origin) for origin in origins]
        try:
            self._others = [re.compile(pattern) for pattern in others]
        except re.error as error:
            raise InputError(f"browser.origins: {error.msg}.") from None
        self.origin_pattern = f"^({'|'.join([own, *others])})$"
        """Matches each origin that the site holds, in JavaScript too."""

    def holds(self, url: str) -> bool:
        parts = urlsplit(url.removeprefix("blob:"))
        if self._is_own(parts):
            return True
        origin = f"{parts.scheme}://{_as_loaded(parts.scheme, parts.netloc)}"
        return any(pattern.fullmatch(origin) for pattern in self._others)

    def is_related(self, origin: str) -> bool:
        """Whether an origin is the site's, or has a host under its domain, as its CDN may."""
        labels = _PORT.sub("", self._netloc).split(".")
        domain = ".".join(labels[1:] if len(labels) > 2 else labels)
        is_under = _PORT.sub("", origin).endswith(f".{domain}") and not labels[-1].isdigit()
        return is_under or re.match(self.origin_pattern, origin) is not None

    def is_own(self, url: str) -> bool:
        return self._is_own(urlsplit(url))

    def relative(self, url: str) -> str:
        """Remove the site's own origin from a URL, so that it works on another host or port."""
        is_own = url.startswith(f"{self.origin}/")
        return url.removeprefix(self.origin) if is_own else "/" if url == self.origin else url

    def place_of(self, url: str, *, is_at_anchor: bool = True) -> str:
        """Return the part of a URL that identifies a screen.

        That is the path and any route in the query or after a `#`, with data such as ids replaced
        by `*`. Only the page can tell whether `#returns` is a route or an anchor to scroll to, so
        the caller passes that in as `is_at_anchor`.
        """
        parts = urlsplit(url)
        path = _without_data(parts.path or "/")
        pairs = ((k, _without_data(v)) for k, v in parse_qsl(parts.query) if k in _ROUTE_KEYS)
        if named := sorted(f"{key}={name}" for key, name in pairs if name not in _NO_PLACES):
            path += f"?{'&'.join(named)}"
        route = parts.fragment.partition("?")[0].lstrip("!").rstrip("/")
        if route.startswith("/") or (not is_at_anchor and _ROUTE_NAME.fullmatch(route)):
            path += f"#{_without_data(route)}"
        return path if self._is_own(parts) else parts.netloc + path

    def _is_own(self, parts: SplitResult) -> bool:
        """Return True if a URL is on the start URL's host, or for a file, under its folder.

        A site may redirect to https, or to its name with or without www, so those count too.
        """
        start = self._start
        if start.scheme == "file":
            folder = unquote(start.path).rpartition("/")[0] + "/"
            return parts.scheme == "file" and f"{unquote(parts.path)}/".startswith(folder)
        netlocs = (_as_loaded(parts.scheme, parts.netloc), self._netloc)
        hosts = {netloc.removeprefix("www.") for netloc in netlocs}
        return len(hosts) == 1 and parts.scheme in (start.scheme, "https")


def _as_loaded(scheme: str, netloc: str) -> str:
    """Write a host and a port as Chromium does: in lower-case ASCII, and with no default port."""
    host, port, *_ = [*_PORT.split(normalize("NFKC", netloc).lower()), ""]
    if host.startswith("["):
        with suppress(ValueError):
            host = f"[{IPv6Address(host[1:-1])}]"
    # Python's "idna" codec follows older rules than browsers, which keep an ß.
    labels = (
        label if label.isascii() else f"xn--{label.encode('punycode').decode()}"
        for label in host.split(".")
    )
    return ".".join(labels) + ("" if port in ("", _DEFAULT_PORTS.get(scheme)) else f":{port}")


def _pattern_of(origin: str) -> str:
    """Turn an entry of `browser.origins`, whose scheme is optional, into a regular expression."""
    scheme, _, netloc = origin.rstrip("/").lower().rpartition("://")
    glob = _as_loaded(scheme, netloc)
    if not scheme:
        return f"(.*://)?{_translated(glob)}"
    return _translated(f"{scheme}://{glob}")


def _translated(glob: str) -> str:
    """Do as `fnmatch.translate` does, whose result JavaScript cannot read."""

    def translate(part: re.Match[str]) -> str:
        if part["choices"]:
            return f"[{'^' if part['unless'] else ''}{part['choices']}]"
        return _WILDCARDS.get(part[0], re.escape(part[0]))

    return _PART_OF_GLOB.sub(translate, glob)


def _without_data(path: str) -> str:
    def plain(segment: str) -> str:
        named = _EXTENSION.fullmatch(unquote(segment))
        if named is None:
            return ""
        return (DATA if _DATA_SEGMENT.fullmatch(named[1]) else named[1]) + (named[2] or "")

    return "/".join(map(plain, path.split("/")))
