"""Finds the phrases of one meaning, such as "delete", in a text of any listed language."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import NamedTuple

import tomli

from tapwalk.ui.text import CACHED_TEXTS

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
# Apostrophes, joiners, and the Hebrew and Arabic marks that most writers leave out.
_IGNORED = re.compile(
    "['’‘ʼʻ`\u00ad\u200c\u200d\u0591-\u05bd\u05bf-\u05c7\u0640\u064b-\u065f\u0670\u055b-\u055f]"
)
_SAME_LETTERS = str.maketrans("ıكيىې", "iکییی")
# Thai, Lao, Burmese, Khmer, kana, Han and Hangul have no spaces, or glue particles onto words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u1049\u104c-\u109f\u1780-\u17d3\u3040-\u30fa\u30fc"
_UNSPACED += "\u3400-\u9fff\uac00-\ud7af"
# `\w` leaves out accents and the vowel signs of India's scripts.
_WORD = re.compile(
    rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])+"
)
_ACCENT = re.compile("[\u0300-\u036f]")
_SHORT_WORD = 4  # In Vietnamese, only its accent tells "bán" (sell) from "bạn" (you).
_GROUP_LETTERS = 3  # so a stem needs at least as many
_ANY_ENDING = "qqqqq"  # stands for `*` while a phrase is spelled


@cache
def word_lists() -> dict[str, dict[str, dict[str, str]]]:
    """Return the tables of each language, by its code."""
    paths = sorted(files(__package__).joinpath("words").iterdir(), key=str)
    return {p.name.removesuffix(".toml"): tomli.loads(p.read_text("utf-8")) for p in paths}


@lru_cache(maxsize=CACHED_TEXTS)
def spelled(text: str) -> str:
    """Return the words of a text in lower case, one space apart. Only short words keep accents."""
    return " ".join(_words_of(text))


def _words_of(text: str) -> Iterator[str]:
    plain = unicodedata.normalize("NFKD", _CAMEL_HUMP.sub(" ", text)).casefold()
    plain = _IGNORED.sub("", plain).replace("i\u0307", "i").translate(_SAME_LETTERS)
    for word in _WORD.findall(unicodedata.normalize("NFC", plain)):
        has_accents = len(word) > _SHORT_WORD and not word.isascii()
        yield _without_accents(word) if has_accents else word


def _without_accents(word: str) -> str:
    return _ACCENT.sub("", unicodedata.normalize("NFD", word))


@lru_cache(maxsize=CACHED_TEXTS)
def _group_of(start: str) -> str:
    """Return the first letters of a word or a phrase, without accents."""
    return _without_accents(next(_words_of(start), ""))[:_GROUP_LETTERS]


class _Phrase(NamedTuple):
    """A phrase as it is spelled. A word that ends in `_ANY_ENDING` is a stem."""

    words: list[str]
    must_begin: bool
    must_end: bool

    @classmethod
    def of(cls, written: str) -> _Phrase:
        words = _words_of(written.replace("*", _ANY_ENDING))
        whole = [word for word in words if word != _ANY_ENDING]
        return cls(whole, written.startswith("^"), written.endswith("$"))

    def is_at(self, words: list[str], start: int) -> bool:
        spare = len(words) - start - len(self.words)
        if spare < 0 or (self.must_begin and start) or (self.must_end and spare):
            return False
        return all(
            own == word or (own.endswith(_ANY_ENDING) and word.startswith(own[: -len(_ANY_ENDING)]))
            for own, word in zip(self.words, words[start:], strict=False)
        )


class Meaning:
    """The phrases that all the languages list under some keys, such as `harms.deleting`.

    It is used as `Phrases` is. There are tens of thousands of phrases, so they are grouped by their
    first letters, and a group is prepared only when a text has a word that begins so. With
    `verbs_only`, it leaves out the phrases that must begin the label, since they are nouns too.
    """

    def __init__(self, *keys: str, verbs_only: bool = False) -> None:
        self._keys = [key.split(".") for key in keys]
        self._verbs_only = verbs_only
        self._prepared: dict[str, list[_Phrase]] = {}

    def find(self, text: str) -> str | None:
        """Return the first of the phrases that stands in `text`."""
        words = spelled(text).split()
        return next((" ".join(words[span]) for span in self._spans(words)), None)

    def is_whole(self, text: str) -> bool:
        return self.find(text) == spelled(text)

    def strike(self, text: str) -> str:
        """Return the words of `text`, with each phrase replaced by a word that means nothing."""
        words = spelled(text).split()
        for span in reversed(list(self._spans(words))):
            words[span] = ["0"]
        return " ".join(words)

    def _spans(self, words: list[str]) -> Iterator[slice]:
        free = 0
        for start, word in enumerate(words):
            if start >= free and (group := _group_of(word)) in self._written:
                fitting = (each for each in self._phrases(group) if each.is_at(words, start))
                if phrase := next(fitting, None):
                    free = start + len(phrase.words)
                    yield slice(start, free)

    def _phrases(self, group: str) -> list[_Phrase]:
        if group not in self._prepared:
            # Longest first, so that a match is the fullest phrase that fits.
            phrases = map(_Phrase.of, self._written[group].split(","))
            self._prepared[group] = sorted(phrases, key=lambda each: -len(each.words))
        return self._prepared[group]

    @cached_property
    def _written(self) -> dict[str, str]:
        """Each group's phrases in one string, which takes a third of the memory of a list."""
        listings = (each[table][key] for each in word_lists().values() for table, key in self._keys)
        groups = defaultdict(list)
        for phrase in set(map(str.strip, ",".join(listings).replace("\n", ",").split(","))):
            if phrase and not (self._verbs_only and phrase[0] == "^"):
                groups[_group_of(phrase.lstrip("^")[: _GROUP_LETTERS + 1])].append(phrase)
        return {group: ",".join(phrases) for group, phrases in groups.items()}
