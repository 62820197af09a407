"""Regular expressions that come from outside, and that may backtrack without end."""

from __future__ import annotations

import regex

from tapwalk.errors import TapwalkError

LONGEST_SEARCH_S = 2


class TooSlow(TapwalkError):
    """A pattern has used up its time on one text."""


class TimedPattern:
    """A pattern whose searches have a time limit. `source` names the setting that holds it."""

    def __init__(self, pattern: str, source: str) -> None:
        self.pattern = pattern
        self._source = source
        self._compiled = regex.compile(pattern)

    def finditer(self, text: str) -> list[regex.Match[str]]:
        try:
            return list(self._compiled.finditer(text, timeout=LONGEST_SEARCH_S))
        except TimeoutError:
            raise TooSlow(
                f"{self._source}: the pattern {self.pattern} took over {LONGEST_SEARCH_S} s on a "
                f"text of {len(text):,} characters. A repeat inside a repeat, such as (a+)+, does "
                "that. Give a simpler pattern"
            ) from None

    def search(self, text: str) -> regex.Match[str] | None:
        return next(iter(self.finditer(text)), None)
