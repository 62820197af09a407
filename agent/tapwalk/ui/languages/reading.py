"""Tells whether some labels are in a language that has no word list."""

from __future__ import annotations

import unicodedata
from collections import Counter
from functools import cache, lru_cache

import pycld2

from tapwalk.ui.languages.meaning import Meaning, word_lists

# CLD2's codes for listed languages; for Scots, which it takes English for; for Latin, which is that
# of placeholders and of plants; and for none.
_ALSO_LISTED = ("iw", "no", "nn", "sco", "la", "un")
_SCRIPTS = """
    LATIN CYRILLIC GREEK ARMENIAN GEORGIAN HEBREW ARABIC ETHIOPIC DEVANAGARI BENGALI GURMUKHI
    GUJARATI ORIYA TAMIL TELUGU KANNADA MALAYALAM SINHALA THAI LAO MYANMAR KHMER CJK HIRAGANA
    KATAKANA HANGUL FULLWIDTH HALFWIDTH MATHEMATICAL MODIFIER KATAKANA-HIRAGANA
""".split()  # noqa: SIM905
_ANSWERS = Meaning("answers.dismiss", "answers.onward", "answers.submit", "harms.deleting")
_SHORTEST_ANSWER = 4  # "OK" and "No" are in many languages
_FEWEST_LETTERS = 16  # with fewer, CLD2 guesses
_LEAST_SHARE = 60  # percent


@lru_cache(maxsize=128)
def unlisted_language_of(labels: tuple[str, ...]) -> str | None:
    """Return the English name of their language or script, if it is clearly none that is listed."""
    text = "".join(sign if sign.isprintable() else " " for sign in " ".join(labels))
    scripts = Counter(unicodedata.name(c, "").partition(" ")[0] for c in text if c.isalpha())
    if scripts and (script := max(scripts, key=scripts.__getitem__)) not in _SCRIPTS:
        return script.title() if scripts[script] > 2 else None
    is_read = any(len(each) >= _SHORTEST_ANSWER and _ANSWERS.is_whole(each) for each in labels)
    if is_read or scripts.total() < _FEWEST_LETTERS:
        return None
    is_reliable, _, ((name, code, share, _), *_) = pycld2.detect(text, isPlainText=True)
    is_unlisted = is_reliable and share >= _LEAST_SHARE and code.partition("-")[0] not in _listed()
    return name.replace("_", " ").title() if is_unlisted else None


@cache
def _listed() -> set[str]:
    return {*_ALSO_LISTED, *(code.partition("-")[0] for code in word_lists())}
