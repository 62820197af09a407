"""Builds a `Problem` for each kind of failure in a page.

A problem's cause leaves out the site's host and port and all line numbers, because they vary
between runs.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from playwright.async_api import Error

from tapwalk.api import Problem
from tapwalk_plugins.browser.places import whole

REFUSED = "net::ERR_CONNECTION_REFUSED"
TOO_MANY_REDIRECTS = "net::ERR_TOO_MANY_REDIRECTS"

# These are Chromium's errors for a server that cannot be reached, or that broke off its answer.
_NETWORK_ERROR = re.compile(
    r"net::ERR_(CONNECTION_\w+|EMPTY_RESPONSE|TIMED_OUT|NAME_\w+|ADDRESS_UNREACHABLE|NETWORK_CHANGED"
    r"|INTERNET_DISCONNECTED|SOCKET_NOT_CONNECTED|\w+_CONNECTION_FAILED|CONTENT_LENGTH_MISMATCH"
    r"|INCOMPLETE_CHUNKED_ENCODING|HTTP2_(PROTOCOL_ERROR|SERVER_REFUSED_STREAM|PING_FAILED))"
)
# A message can be of any length, so none of these may read a part of it more than once.
_FRAME = re.compile(r"^[^\S\n]*at (?:async )?([^\s(]+) \(", re.MULTILINE)
_SCRIPT = re.compile(r"^[^\S\n]*at .*?\w://[^/\s]*([^\s?#:)]{0,1000})", re.MULTILINE)
_DATA = re.compile(r"https?://\S+|\"[^\"]*\"|\b\w*\d\w*")
_ATTRIBUTE_HANDLER = re.compile(r"Element\.on[a-z]+$")
_NO_NETWORK = re.compile(r"Failed to (fetch|load)|Network ?Error|ChunkLoadError|ERR_INTERNET")
_CONTENT_HASH = re.compile(r"[.-][\w-]{8,}(?=(\.\w+)+$)")


def of_exception(error: Error, page_url: str = "") -> Problem:
    line = whole(": ".join(filter(None, [error.name, error.message.partition("\n")[0]])))
    stack = whole(error.stack) or line
    # Skip short function names, because they are minified and change with each build.
    functions = [name for name in _FRAME.findall(stack) if len(name.rpartition(".")[2]) > 2]
    scripts = [_DATA.sub("", _CONTENT_HASH.sub("", path)) for path in _SCRIPT.findall(stack)[:1]]
    cause = ("script", _DATA.sub("", line)[:200], *functions[:1], *scripts)
    # An inline script has its page's path, although a template may put it into every page.
    is_inline = _SCRIPT.findall(stack)[:1] == [urlsplit(page_url).path]
    is_one_control = bool(_ATTRIBUTE_HANDLER.search("".join(functions[:1])))
    group = cause[:-1] if is_inline and not is_one_control else ()
    # The browser has put that word before the error of another origin's script.
    return Problem(
        "exception", f"Uncaught {line.removeprefix('Uncaught ')}", stack, cause, group=group
    )


def is_for_lack_of_network(error: Error) -> bool:
    return _NO_NETWORK.search(f"{error.name} {error.message}") is not None


def network_error_in(message: str | None) -> str:
    found = _NETWORK_ERROR.search(message or "")
    return found[0] if found else ""


def of_failed_connection(method: str, place: str, error: str) -> Problem:
    trace = f"The request ended with {error}, while the site's start page went on answering."
    cause = ("http", "connection", method, place)
    return Problem("http", f"The connection failed for {method} {place}", trace, cause)


def of_endless_redirects(places: Sequence[str]) -> Problem:
    # The first few may only lead into the loop, and it is one loop wherever it is entered.
    loop = sorted(set(places[len(places) // 2 :]))
    trace = "\n".join(["It was still going on after these:", *places])
    return Problem("http", f"Endless redirects at {loop[0]}", trace, ("http", "redirects", loop[0]))


def of_cut_download(name: str) -> Problem:
    trace = "The file did not arrive whole, while the site's start page went on answering."
    cause = ("download", _DATA.sub("", name))
    return Problem("download", f"The download of {name} was cut off", trace, cause, is_fault=False)


def of_answer(method: str, place: str, status: int, reason: str) -> Problem:
    error = " ".join(filter(None, [f"HTTP {status}", reason, f"for {method} {place}"]))
    return Problem("http", error, error, ("http", str(status), method, place), is_vague=True)


def of_crashed_tab(place: str) -> Problem:
    error = f"The tab crashed on {place}"
    return Problem("crash", error, error, ("tab", place))


def of_hung_page(place: str, seconds: float) -> Problem:
    trace = f"The page ran a script for over {seconds:g} s, while the browser went on answering."
    return Problem("anr", f"The page hung on {place}", trace, ("anr", place))


def of_silent_server(place: str, seconds: float) -> Problem:
    trace = f"The server sent no page within {seconds:g} s."
    return Problem("anr", f"No answer for {place}", trace, ("anr", "server", place))
