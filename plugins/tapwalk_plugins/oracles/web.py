"""Notices a site's failed requests, and the errors that its scripts write to the console."""

from __future__ import annotations

import re
from collections.abc import Iterator
from http import HTTPStatus

from tapwalk.api import Observation, Problem, Remark, Verb
from tapwalk_plugins.oracles.reading import is_web

_PARTS = {"script": "script", "stylesheet": "style sheet", "image": "picture", "font": "font"}
_THROWN = re.compile(r"\b[A-Z]\w*Error: .*")
_NO_ANSWER = re.compile("Failed to fetch|AbortError")  # also when the user has left the page
_FRAME = re.compile(r"^\s+at ", re.MULTILINE)
_DATA = re.compile(r"https?://\S+|\b\w*\d\w*")


def dead_link(step: Observation) -> Iterator[Problem | Remark]:
    """Report the site's own links and parts that are missing. Other failures are remarks.

    A script may ask for something just to learn that it is not there, and a form may look up
    whatever was typed into it.
    """
    node = step.action.node if step.action else None
    is_by_link = node is not None and bool(node.link) and not node.submits
    for request in step.failed_requests():
        said = f"{request.method} {request.place} answers with HTTP {request.status}"
        what = _PARTS.get(request.purpose, "link" if is_by_link else "")
        is_missing = request.status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)
        if request.place.endswith("/favicon.ico"):
            continue  # the browser asks for it by itself
        if is_missing and what and request.purpose in (*_PARTS, "document"):
            error = f"The {what} {request.place} is dead"
            trace = said.replace(request.place, request.path or request.place, 1)
            yield Problem("dead-link", error, trace, ("dead-link", request.place))
        elif not (step.odd_input or step.verb in (Verb.OPEN, Verb.RELOAD, Verb.BACK, Verb.FORWARD)):
            yield Remark(said)


def console_error(step: Observation) -> Iterator[Problem | Remark]:
    """Report an exception that was caught and logged, as frameworks do with a failed render.

    Any other `console.error` is a remark, and so is an exception that has a good excuse. The
    browser's driver adds remarks of its own to the log, such as the errors of other sites' scripts.
    """
    for line in step.log():
        level, _, text = line.partition(": ")
        if level == "remark":
            yield Remark(text)
        if level != "error" or not is_web(step.after) or text.startswith("Failed to load resource"):
            continue
        is_cut_off = Verb.OFFLINE in step.conditions or _NO_ANSWER.search(text)
        is_excused = step.odd_input or is_cut_off or step.verb is Verb.TAP_AND_BACK
        if (thrown := _THROWN.search(text)) and _FRAME.search(text) and not is_excused:
            cause = ("console", _DATA.sub("", thrown[0])[:200])
            yield Problem("console", f"The console shows {thrown[0]}", text, cause)
        else:
            yield Remark("The console shows: " + text.partition("\n")[0])
