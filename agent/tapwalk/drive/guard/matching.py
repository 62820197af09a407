"""Finds the guard's words in a label, a sentence or an id."""

from __future__ import annotations

import re
from functools import lru_cache
from unicodedata import east_asian_width

from tapwalk.drive.guard import harms
from tapwalk.ui.languages.meaning import spelled
from tapwalk.ui.node import Node
from tapwalk.ui.text import CACHED_TEXTS, id_words, one_line, words

LONGEST_PROSE = 2000
# Longer than this is prose, which mentions things without offering to do them.
_LONGEST_LABEL = 80
_WIDEST_ICON = 44  # a word in a control this narrow is there for screen readers
_REFERENCE = re.compile(r"[#№]\s?\w*\d|\d{4}$")  # as in "Order #1001"
_UMLAUT = re.compile("(?<=[aou])e")  # which code spells out, as in `loeschen`


@lru_cache(maxsize=CACHED_TEXTS)
def harm_in(text: str, *, is_name: bool = False) -> str | None:
    """Return the harm that a text names, worded as a reason to show.

    `is_name` says that the text may be the name of a thing, in which a noun is no command.
    """
    whole = text[:LONGEST_PROSE]
    if not harms.ANY_HARM.find(whole):
        return None
    offer = harms.HARMLESS.strike(whole)
    known = harms.HARMS_IN_NAMES if is_name or _REFERENCE.search(whole) else harms.HARMS
    harm = next((harm for harm, phrases in known.items() if phrases.find(offer)), None)
    return harm and f'{harm}: "{one_line(text)}"'


@lru_cache(maxsize=CACHED_TEXTS)
def harm_in_label(text: str, *, is_name: bool = False) -> str | None:
    """Return the harm that a control's label names. Of a long line only the start counts."""
    lines = text[:LONGEST_PROSE].splitlines()
    offers = (
        line if is_short(line) else " ".join(line.split()[:3])[:_LONGEST_LABEL] for line in lines
    )
    found = (harm_in(offer, is_name=is_name) for offer in offers if is_short(offer))
    return next(filter(None, found), None)


@lru_cache(maxsize=CACHED_TEXTS)
def harm_in_run_on(text: str) -> str | None:
    """Return the harm in a text that has lost a space, such as "Deleteaccount"."""
    plain = spelled(text)[:_LONGEST_LABEL]
    for cut in range(2, len(plain) - 1) if plain.isascii() else ():
        head, tail = plain[:cut], plain[cut:]
        # "Pay" and "ments" are no two words, but "pay" and "now" are, and so are "sign" and "out".
        is_two_words = harms.OBJECTS.is_whole(tail.partition(" ")[0]) or not harm_in(head)
        if is_two_words and not harm_in(tail) and (harm := harm_in(f"{head} {tail}")):
            return f'{harm.partition(":")[0]}: "{one_line(text)}"'
    return None


def harm_in_id(node: Node) -> str | None:
    harm = harm_named_by(node.id_name, is_name=bool(node.label))
    return harm and f"{harm}: id {one_line(node.id_name)}"


@lru_cache(maxsize=CACHED_TEXTS)
def harm_named_by(code: str, *, is_name: bool) -> str | None:
    """Return the kind of harm that an id or a part of an address names."""
    plain = " ".join(word for word in id_words(code) if not harms.ID_NOUNS.is_whole(word))
    harm = harm_in(plain, is_name=is_name) or harm_in(_UMLAUT.sub("", plain), is_name=is_name)
    return harm and harm.partition(":")[0]


def harm_in_markup(node: Node) -> str | None:
    """A bin icon with no word beside it deletes, but one beside "Trash" opens a folder."""
    is_wordless = len(words(node.text)) < 2 or node.bounds.width <= _WIDEST_ICON
    if is_wordless and harms.BIN_ICON.search(f"{node.markup} {node.text}"):
        return "deleting: the icon of a bin"
    is_explained = harms.HARMLESS_USES.find(node.description)
    markup = harms.ICONS_WITH_TWO_USES.strike(node.markup) if is_explained else node.markup
    return harm_in_code(markup, "markup")


def harm_in_code(code: str, place: str) -> str | None:
    for harm, phrases in harms.IN_CODE.items():
        if phrase := phrases.find(code):
            return f'{harm}: "{phrase}" in its {place}'
    return None


def is_short(text: str) -> bool:
    # One Chinese or Japanese character says about as much as four letters.
    return sum(4 if east_asian_width(c) == "W" else 1 for c in text) <= _LONGEST_LABEL


def is_advert_badge(text: str) -> bool:
    return harms.HARMS[harms.ADVERT].is_whole(text)
