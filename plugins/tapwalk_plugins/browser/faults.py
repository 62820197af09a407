"""What can go wrong in a page, as problems. No cause holds a host, a port or a line number."""

from __future__ import annotations

import re

from playwright.async_api import Error

from tapwalk.api import Problem

_FRAME = re.compile(r"^\s*at (?:async )?([^\s(]+) \(", re.MULTILINE)
_DATA = re.compile(r"\d+|https?://\S+|\"[^\"]*\"")


def of_exception(error: Error) -> Problem:
    line = ": ".join(filter(None, [error.name, error.message.partition("\n")[0]]))
    stack = error.stack or line
    # Minified names change with each build, so a short one says nothing.
    functions = [name for name in _FRAME.findall(stack) if len(name.rpartition(".")[2]) > 2]
    cause = ("script", _DATA.sub("", line)[:200], *functions[:1])
    return Problem("exception", f"Uncaught {line}", stack, cause)


def of_answer(method: str, place: str, status: int, reason: str) -> Problem:
    error = " ".join(filter(None, [f"HTTP {status}", reason, f"for {method} {place}"]))
    return Problem("http", error, error, ("http", str(status), method, place))


def of_crashed_tab(place: str) -> Problem:
    error = f"The tab crashed on {place}"
    return Problem("crash", error, error, ("tab", place))


def of_hung_page(place: str, seconds: float) -> Problem:
    trace = f"The page ran a script for over {seconds:g} s, while the browser went on answering."
    return Problem("anr", f"The page hung on {place}", trace, ("anr", place))


def of_silent_server(place: str, seconds: float) -> Problem:
    trace = f"The server sent no page within {seconds:g} s."
    return Problem("anr", f"No answer for {place}", trace, ("anr", "server", place))
