"""Regular expressions that come from outside, and that may backtrack without end."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager

import regex

from tapwalk.errors import SlowPattern

LONGEST_SEARCH_S = 2
_COUNTED = regex.compile(r"(\)?)\{0*(\d{1,10})[,}]")  # and whether it repeats a group
_MOST_REPEATS = 100_000


def is_too_large(pattern: str) -> bool:
    """Compiling writes out each counted repeat, so a few nested ones would use up the memory."""
    counts = [(after, int(count) or 1) for after, count in _COUNTED.findall(pattern)]
    size = max((count for after, count in counts if not after), default=1)
    return size * math.prod(count for after, count in counts if after) > _MOST_REPEATS


def checked_pattern(pattern: str) -> str:
    """Return a pattern that can be compiled, or raise `ValueError` with the reason."""
    if is_too_large(pattern):
        raise ValueError(f"its counts in braces, multiplied, may come to {_MOST_REPEATS:,} at most")
    try:
        regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError) as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return pattern


class TimedPattern:
    """A pattern whose searches have a time limit. `source` names the setting that holds it."""

    def __init__(self, pattern: str, source: str, *, ignore_case: bool = False) -> None:
        self.pattern = pattern
        self._source = source
        self._compiled = regex.compile(pattern, regex.I | regex.S if ignore_case else 0)

    def finditer(self, text: str) -> list[regex.Match[str]]:
        with self._in_time(text):
            return list(self._compiled.finditer(text, timeout=LONGEST_SEARCH_S))

    def search(self, text: str) -> regex.Match[str] | None:
        with self._in_time(text):
            return self._compiled.search(text, timeout=LONGEST_SEARCH_S)

    def is_whole(self, text: str) -> bool:
        with self._in_time(text):
            return self._compiled.fullmatch(text, timeout=LONGEST_SEARCH_S) is not None

    @contextmanager
    def _in_time(self, text: str) -> Iterator[None]:
        try:
            yield
        except TimeoutError:
            raise SlowPattern(
                f"{self._source}: the pattern {self.pattern} took over {LONGEST_SEARCH_S} s on a "
                f"text of {len(text):,} characters. A repeat inside a repeat, such as (a+)+, does "
                "that. Give a simpler pattern"
            ) from None
