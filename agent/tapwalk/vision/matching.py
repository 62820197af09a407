"""Finds wanted text among what OCR read, forgiving case, spacing and one slipped character."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise

from rapidfuzz.distance import Levenshtein

from tapwalk.ui.geometry import Point, Rect
from tapwalk.ui.text import squashed
from tapwalk.vision.chains import chains, is_beside, is_wrapped
from tapwalk.vision.engine import TextLine

_SHORTEST_WITH_A_SLIP = 5
_LOOK_ALIKES = str.maketrans("01i", "oll")
# What turns the text after it, or before it, into its opposite. Written as `squashed` gives it.
_NEGATING_WORDS = tuple(map(squashed, [
    "don't", "do not", "not", "never", "no", "nicht", "nie", "ne pas", "não", "не", "không",
]))  # fmt: skip
_NEGATING_PREFIXES = (
    *_NEGATING_WORDS[:4],
    "un",
    "dis",
    "de",
    "non",
    "не",
    "不",
    "不再",
    "未",
    "取消",
)
_NEGATING_ENDINGS = ("nicht", "しない", "ない", "しません", "안함")
_DIMMED = 0.55
_ELLIPSIS = re.compile(r"…|\.{2,}")


class Fit(IntEnum):
    """How well a text fits, best first."""

    LABEL = 0
    LABEL_WITH_A_SLIP = 1
    WORDS = 2
    WORDS_WITH_A_SLIP = 3
    SHORTENED = 4  # by the app, with an ellipsis
    SUBSTRING = 5


@dataclass(frozen=True, slots=True)
class Match:
    """One place where wanted text was found. `point` is where to tap it.

    - `text`: the whole line, as it was read.
    - `bounds`: around the words that match.
    - `confidence`: the OCR engine's, from 0 to 100.
    - `fit`: how well it matches. A whole label is best, and has the lowest value.
    """

    text: str
    bounds: Rect
    confidence: float
    fit: Fit

    @property
    def point(self) -> Point:
        return self.bounds.center


def find_all(lines: Sequence[TextLine], wanted: str, *, whole: bool = False) -> list[Match]:
    """Return every place that says `wanted`, best first. `whole` keeps only whole labels."""
    paragraphs = chains(lines, is_wrapped)
    refusals = {below for each in paragraphs for above, below in pairwise(each) if _negates(above)}
    # Of two equal texts, the one that a dialog has dimmed comes last.
    clearest = max((line.contrast for line in lines), default=0)
    runs = [
        _Run([line])
        for line in sorted(lines, key=lambda x: x.contrast < _DIMMED * clearest)
        if line not in refusals
    ]
    matches = [match for run in runs for match in run.matches(wanted)]
    if not any(match.fit <= Fit.WORDS for match in matches):
        joined = map(_Run, [*paragraphs, *chains(lines, is_beside)])
        matches += [match for run in joined for match in run.matches(wanted, across_lines=True)]
        matches += [
            Match(line.text, line.bounds, line.confidence, Fit.SHORTENED)
            for line in lines
            if _is_shortened(line.text, wanted)
        ]
    good = (match for match in matches if not whole or match.fit <= Fit.LABEL_WITH_A_SLIP)
    return sorted(good, key=lambda match: match.fit)


def find(lines: Sequence[TextLine], terms: Iterable[str], *, whole: bool = False) -> Match | None:
    """Return the best match for any of the terms. Among equal matches, the earlier term wins."""
    best = (match for term in terms for match in find_all(lines, term, whole=whole)[:1])
    return min(best, key=lambda match: match.fit, default=None)


class _Run:
    """Joins lines into one string of letters, and remembers where each letter is on the screen."""

    def __init__(self, lines: Sequence[TextLine]) -> None:
        self._lines = lines
        self._letters = ""
        self._places: list[tuple[TextLine, Rect]] = []
        self._breaks = {0}
        for line in lines:
            for word in line.words:
                letters = squashed(word.text)
                self._letters += letters
                self._breaks.add(len(self._letters))
                share = 1 / max(len(letters), 1)
                self._places += [
                    (line, word.bounds.columns(n * share, (n + 1) * share))
                    for n in range(len(letters))
                ]

    def matches(self, wanted: str, *, across_lines: bool = False) -> Iterator[Match]:
        letters = squashed(wanted)
        if not letters:  # a sign such as + has no letters, and must be read as it is
            yield from (
                Match(
                    line.text,
                    word.bounds,
                    line.confidence,
                    Fit.LABEL if len(line.words) == 1 else Fit.WORDS,
                )
                for line in self._lines
                for word in line.words
                if word.text == wanted.strip() and not across_lines
            )
            return
        taken: list[range] = []
        for fit, start, end in sorted(self._spans(letters)):
            line = self._places[start][0]
            is_new = not any(start < span.stop and span.start < end for span in taken)
            is_wrapped = line is not self._places[end - 1][0]
            if is_new and is_wrapped == across_lines and not self._is_negated(start, end):
                taken.append(range(start, end))
                boxes = (box for owner, box in self._places[start:end] if owner is line)
                text = " ".join(each.text for each in self._lines)
                yield Match(text, Rect.around(boxes), line.confidence, fit)

    def _spans(self, wanted: str) -> Iterator[tuple[Fit, int, int]]:
        length = len(self._letters)
        for start in self._breaks:
            for end in self._breaks.intersection(
                range(start + len(wanted) - 1, start + len(wanted) + 2)
            ):
                is_label = (start, end) == (0, length)
                if self._letters[start:end] == wanted:
                    yield Fit.LABEL if is_label else Fit.WORDS, start, end
                elif _is_slip(self._letters[start:end], wanted):
                    yield Fit.LABEL_WITH_A_SLIP if is_label else Fit.WORDS_WITH_A_SLIP, start, end
        for found in re.finditer(re.escape(wanted), self._letters):
            if not any(map(self._splits_a_number, found.span())):
                yield Fit.SUBSTRING, *found.span()

    def _splits_a_number(self, place: int) -> bool:
        return place not in self._breaks and self._letters[place - 1 : place + 1].isdigit()

    def _is_negated(self, start: int, end: int) -> bool:
        before, after = self._letters[:start], self._letters[end:]
        word_start = max((place for place in self._breaks if place < start), default=0)
        if start in self._breaks and any(
            before.endswith(word) and start - len(word) in self._breaks for word in _NEGATING_WORDS
        ):
            return True
        is_glued = start not in self._breaks or not before[-1:].isascii()
        stem = before if not before[-1:].isascii() else before[word_start:]
        return (is_glued and stem.endswith(_NEGATING_PREFIXES)) or after.startswith(
            _NEGATING_ENDINGS
        )


def _negates(line: TextLine) -> bool:
    """Whether the line is the first half of a wrapped "Don't allow". A bare No is an answer."""
    return squashed(line.text) in set(_NEGATING_WORDS) - {"no", "nao"}


def _is_slip(read: str, wanted: str) -> bool:
    """Whether `read` is `wanted` misread, and not some other text such as Item 3 for Item 2."""
    plain_read, plain_wanted = read.translate(_LOOK_ALIKES), wanted.translate(_LOOK_ALIKES)
    if plain_read == plain_wanted:
        return True
    numbers = re.findall(r"\d+", read) == re.findall(r"\d+", wanted)
    is_negation = read.startswith(_NEGATING_PREFIXES) != wanted.startswith(_NEGATING_PREFIXES)
    return (
        len(wanted) >= _SHORTEST_WITH_A_SLIP
        and numbers
        and not (is_negation and len(read) != len(wanted))
        and Levenshtein.distance(plain_read, plain_wanted, score_cutoff=1) <= 1
    )


def _is_shortened(read: str, wanted: str) -> bool:
    head, *rest = map(squashed, _ELLIPSIS.split(read, maxsplit=1))
    letters = squashed(wanted)
    is_enough = len(head) >= _SHORTEST_WITH_A_SLIP and len(head) + len("".join(rest)) < len(letters)
    return bool(rest) and is_enough and letters.startswith(head) and letters.endswith(rest[0])
