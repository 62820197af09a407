"""Builds a `Problem` for each kind of failure in a page.

A problem's cause leaves out the site's host and port and all line numbers, because they vary
between runs.
"""

from __future__ import annotations

import re
from urllib.parse import urlsplit

from playwright.async_api import Error

from tapwalk.api import Problem

_FRAME = re.compile(r"^\s*at (?:async )?([^\s(]+) \(", re.MULTILINE)
_SCRIPT = re.compile(r"^\s*at .*?\w+://[^/\s]*([^\s?#:)]*)", re.MULTILINE)
_DATA = re.compile(r"https?://\S+|\"[^\"]*\"|\w*\d\w*")
_ATTRIBUTE_HANDLER = re.compile(r"Element\.on[a-z]+$")
_NO_NETWORK = re.compile(r"Failed to (fetch|load)|Network ?Error|ChunkLoadError|ERR_INTERNET")
_CONTENT_HASH = re.compile(r"[.-][\w-]{8,}(?=(\.\w+)+$)")


def of_exception(error: Error, page_url: str = "") -> Problem:
    line = ": ".join(filter(None, [error.name, error.message.partition("\n")[0]]))
    stack = error.stack or line
    # Skip short function names, because they are minified and change with each build.
    functions = [name for name in _FRAME.findall(stack) if len(name.rpartition(".")[2]) > 2]
    scripts = [_DATA.sub("", _CONTENT_HASH.sub("", path)) for path in _SCRIPT.findall(stack)[:1]]
    cause = ("script", _DATA.sub("", line)[:200], *functions[:1], *scripts)
    # An inline script has its page's path, although a template may put it into every page.
    is_inline = _SCRIPT.findall(stack)[:1] == [urlsplit(page_url).path]
    is_one_control = bool(_ATTRIBUTE_HANDLER.search("".join(functions[:1])))
    group = cause[:-1] if is_inline and not is_one_control else ()
    return Problem("exception", f"Uncaught {line}", stack, cause, group=group)


def is_for_lack_of_network(error: Error) -> bool:
    return _NO_NETWORK.search(f"{error.name} {error.message}") is not None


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
