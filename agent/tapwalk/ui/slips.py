"""The slips that people make in a field: what a probe types for each, and how to recognise it."""

from __future__ import annotations

import re
from typing import NamedTuple


class Slip(NamedTuple):
    """One kind of odd text. `phrase` ends a sentence that begins with a field's name."""

    phrase: str
    text: str
    pattern: str


EMPTY = Slip("is empty", "", "")
SPACES = Slip("is only spaces", "   ", r"\s+")
LONG = Slip("is very long", " ".join(["Tapwalk long text"] * 67), r".{200,}")
MARKUP = Slip("has markup", "Tapwalk <b id=tapwalk>bold</b> & more", r".*<\w.*>.*")
QUOTES = Slip("has quotes", 'Tapwalk\'s "50%" a/b\\c', r".*['\"].*")
EMOJI = Slip("has emoji and right-to-left text", "🌱 Tapwalk é שלום", r".*[^\x00-\x7f].*")
ZERO = Slip("is zero", "0", "0+")
NEGATIVE = Slip("is negative", "-1", r"-[\d.]+")
HUGE = Slip("is huge", "99999999999999999999", r"\d{13,}")
FRACTION = Slip("is a fraction", "1.5", r"\d*\.\d+")
LETTERS = Slip("has letters", "two", "two")

OF_WORDS = (EMPTY, SPACES, LONG, QUOTES, MARKUP, EMOJI)
OF_NUMBERS = (EMPTY, ZERO, NEGATIVE, HUGE, FRACTION, LETTERS)
SHOWN = (LONG.text, QUOTES.text, MARKUP.text, EMOJI.text)
"""The texts that an app is likely to accept, and then has to show."""
_ALL = (EMPTY, SPACES, LONG, MARKUP, QUOTES, EMOJI, ZERO, NEGATIVE, HUGE, FRACTION, LETTERS)


def slip_in(text: str) -> Slip | None:
    """Return the kind of slip that a text is, or None if it is ordinary."""
    return next((slip for slip in _ALL if re.fullmatch(slip.pattern, text, re.DOTALL)), None)
