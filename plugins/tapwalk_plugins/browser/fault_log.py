"""Collects a site's problems and console lines, and leaves out those that are not its own."""

from __future__ import annotations

import re
import time
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from tapwalk.api import Problem
from tapwalk_plugins.browser.addresses import Site
from tapwalk_plugins.browser.places import whole

T = TypeVar("T")

_MOST_PROBLEMS = 20  # between two reads, as a broken timer can throw sixty times a second
_MOST_LINES = 2000
_LONGEST_LINE = 10_000
_ORIGIN_OF_FRAME = re.compile(r"^ +at (?:.*?[( ])??(?:blob:)?(https?://[^/\s]+)", re.MULTILINE)
_ORIGIN = re.compile(r"https?://[^/]+")
_OWN_PRESS = re.compile(r"at press \((<anonymous>)?:")  # the function of ours that clicks


@dataclass(frozen=True)
class _Entry(Generic[T]):
    content: T
    origins: frozenset[str] = frozenset()  # of the scripts that it came from, if that is known
    at: float = field(default_factory=time.monotonic)


class FaultLog:
    """Holds what has gone wrong until the engine takes it, which it does on another thread.

    Whose script an entry came from is judged only then, when its page has been read.
    """

    def __init__(self, site: Site) -> None:
        self._site = site
        self._sources: set[str] = set()
        self._problems: dict[object, _Entry[Problem]] = {}
        self._lines: deque[_Entry[str]] = deque(maxlen=_MOST_LINES)

    def add_sources(self, origins: Iterable[str]) -> None:
        """Count the scripts of these origins as the app's, because its pages are built of them."""
        self._sources.update(origins)

    def note(self, problem: Problem, script: str = "") -> None:
        entry = _Entry(problem, _origins_in(problem.trace, script))
        alike = sum(each.origins == entry.origins for each in self._problems.values())
        if alike < _MOST_PROBLEMS:
            self._problems.setdefault((problem.cause, entry.origins), entry)

    def write(self, level: str, text: str, script: str = "") -> None:
        text = whole(text[:_LONGEST_LINE])
        self._lines.append(_Entry(f"{level}: {text}", _origins_in(text, script)))

    def remark(self, text: str) -> None:
        """Have the report show a text that is no finding. The oracle `console` passes it on."""
        self.write("remark", text)

    def forget_since(self, moment: float) -> None:
        self._problems = {key: each for key, each in self._problems.items() if each.at < moment}
        while self._lines and self._lines[-1].at >= moment:
            self._lines.pop()

    def take_problems(self) -> list[Problem]:
        taken, self._problems = self._problems, {}
        own: dict[tuple[str, ...], Problem] = {}
        for entry in list(taken.values()):
            if self._is_foreign(entry.origins):
                self.remark(f"A script of {min(entry.origins)} failed: {entry.content.error}")
            else:
                own.setdefault(entry.content.cause, entry.content)
        return list(own.values())[:_MOST_PROBLEMS]

    def take_lines(self) -> list[str]:
        taken, self._lines = self._lines, deque(maxlen=_MOST_LINES)
        return [
            f"foreign {entry.content}" if self._is_foreign(entry.origins) else entry.content
            for entry in list(taken)
        ]

    def _is_foreign(self, origins: frozenset[str]) -> bool:
        is_own = (each in self._sources or self._site.is_related(each) for each in origins)
        return bool(origins) and not any(is_own)


def _origins_in(stack: str, script: str) -> frozenset[str]:
    """Return the origins of the scripts on a stack, or none if they were handling a click."""
    if _OWN_PRESS.search(stack):
        return frozenset()
    return frozenset([*_ORIGIN_OF_FRAME.findall(stack), *_ORIGIN.findall(script)[:1]])
