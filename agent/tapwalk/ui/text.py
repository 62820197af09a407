"""Reading labels the way people do: by whole words, whatever their case, accents or script."""

from __future__ import annotations

import hashlib
import re
import unicodedata
from functools import cached_property, lru_cache

CACHED_TEXTS = 4096  # by each function that reads a label: more than a crowded page has

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")
_TIME = re.compile(r"(?<!\d)\d+:[\d:.]+")
_WORD = re.compile(r"[^\W_]+")
_UNPRINTABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]|\r(?!\n)")
_VIEW_PREFIXES = frozenset(("btn", "bt", "iv", "ib", "img", "ic", "tv", "txt", "et", "ll", "rl"))
# Thai, kana, Han and Hangul: scripts that do not set words apart, or that glue particles on.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


def digest(*values: object) -> str:
    """Hash values into a short name that is the same in every run.

    Users keep these names in their settings. The hash covers `ascii(values)`, so renaming a class
    that is passed here, such as `Rect`, would change them.
    """
    return hashlib.blake2b(ascii(values).encode(), digest_size=6).hexdigest()


def without_numbers(text: str) -> str:
    return _NUMBER.sub("#", text)


def without_times(text: str) -> str:
    return _TIME.sub("", text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def printable(text: str) -> str:
    """Replace control codes and halves of characters. Tabs and line breaks are kept."""
    return _UNPRINTABLE.sub("\ufffd", text)


def one_line(text: str, limit: int = 60) -> str:
    """Make an app's text fit to show: no line breaks or control codes, and not too long."""
    line = " ".join("".join(c if c.isprintable() else " " for c in text[: limit * 4]).split())
    return line if len(line) <= limit else line[: limit - 1] + "…"


@lru_cache(maxsize=CACHED_TEXTS)
def words(text: str) -> str:
    """Return the words of a text in lower case, without accents, one space apart.

    `btnDeleteAll` is three words. In a script without spaces, each character is one word.
    """
    spread = unicodedata.normalize("NFKD", _CAMEL_HUMP.sub(" ", text)).casefold()
    bare = "".join(c for c in spread if unicodedata.category(c) != "Mn" and c not in "'’ʼ\u00ad")
    return " ".join(_WORD.findall(_UNSPACED.sub(r" \g<0> ", unicodedata.normalize("NFC", bare))))


@lru_cache(maxsize=CACHED_TEXTS)
def folded(text: str) -> str:
    """Normalise case, spacing and apostrophes. An emoji becomes `..`, as it does in a dump."""
    plain = _ASTRAL.sub("..", unicodedata.normalize("NFC", text)).replace("’", "'")
    return " ".join(plain.casefold().split())


def mentions(text: str, wanted: str) -> bool:
    """Whether `wanted` stands in `text`, signs and all, and is not part of a longer word."""
    literal = folded(wanted)
    first, last = literal[:1], literal[-1:]
    before, after = (end.isalnum() and not _UNSPACED.match(end) for end in (first, last))
    pattern = r"(?<![^\W_])" if before else ""
    # Nor may it be part of a longer number: 5 is not in 1.5, and 100 is not in -100.
    pattern += r"(?<!\d[.,])(?<!(?<!\w)[-−])" if first.isdecimal() else ""
    pattern += re.escape(literal) + (r"(?![^\W_])" if after else "")
    pattern += r"(?![.,]\d)" if last.isdecimal() else ""
    return re.search(pattern, folded(text)) is not None


def squashed(text: str) -> str:
    """Return the words of a text with no spaces, since OCR drops and adds spaces."""
    return words(text).replace(" ", "")


def id_words(name: str) -> list[str]:
    """Return the words of an id, except those that only say what kind of view it names."""
    return [word for word in words(name).split() if word not in _VIEW_PREFIXES]


class Phrases:
    """A list of phrases, separated by commas or line breaks, that match whole words only.

    `^order` must begin the text, `ad$` must end it, and `deconnect*` takes any ending.
    """

    def __init__(self, listing: str) -> None:
        self._phrases = [phrase.strip() for phrase in re.split(r"[,\n]", listing) if phrase.strip()]

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        # Longest first, so that a match is the fullest phrase that fits.
        ranked = sorted(self._phrases, key=len, reverse=True)
        return re.compile(f"(?<![^ ])(?:{'|'.join(map(_phrase_pattern, ranked))})(?![^ ])")

    def find(self, text: str) -> str | None:
        """Return the first of the phrases that stands in `text`."""
        match = self._pattern.search(words(text))
        return match[0] if match else None

    def is_whole(self, text: str) -> bool:
        return self._pattern.fullmatch(words(text)) is not None

    def strike(self, text: str) -> str:
        """Return the words of `text`, with each phrase replaced by a word that means nothing."""
        return self._pattern.sub(" 0 ", words(text))


def has_words(text: str, wanted: str, *, unspaced: bool = False) -> bool:
    """Whether `wanted`, taken literally, stands in `text` as whole words.

    `unspaced` is for text that may have lost the gaps between them.
    """
    plain = words(wanted)
    if unspaced and " " in plain:
        return squashed(wanted) in squashed(text)
    return f" {plain} " in f" {words(text)} " if plain else wanted in text


def _phrase_pattern(phrase: str) -> str:
    opening = "^" if phrase.startswith("^") else ""
    closing = {"$": "$", "*": "[^ ]*"}.get(phrase[-1], "")
    return opening + re.escape(words(phrase)) + closing
