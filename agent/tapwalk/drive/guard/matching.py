"""Finds the guard's words in a label, a sentence or an id."""

from __future__ import annotations

import re
from functools import lru_cache
from unicodedata import east_asian_width
from urllib.parse import unquote

from tapwalk.drive.guard import harms
from tapwalk.ui.node import Node
from tapwalk.ui.text import id_words, one_line, words

ADVERT = "an advert"
LONGEST_PROSE = 2000
# Longer than this is prose, which mentions things without offering to do them.
_LONGEST_LABEL = 80
# In an address, `cancel-my-plan` is a command, and `how-to-delete-notes` is an article.
_LONGEST_COMMAND = 3  # words
_SLUG_WORD = re.compile(r"\b[^\W\d_]+\b")
_ORIGIN = re.compile(r"^\w+://[^/]*")
_LINK_PART = re.compile(r"[^/?#&;]+")


@lru_cache(maxsize=8192)
def harm_in(text: str) -> str | None:
    """Return the harm that a text names, worded as a reason to show."""
    offer = harms.PLACES.strike(text[:LONGEST_PROSE])
    for harm, phrases in harms.HARMS.items():
        if phrases.find(offer):
            return f'{harm}: "{one_line(text)}"'
    return None


@lru_cache(maxsize=8192)
def harm_in_label(text: str) -> str | None:
    """Return the harm that a control's label names. Of a long line only the start counts."""
    lines = text[:LONGEST_PROSE].splitlines()
    offers = (
        line if is_short(line) else " ".join(line.split()[:3])[:_LONGEST_LABEL] for line in lines
    )
    return next(filter(None, map(harm_in, filter(is_short, offers))), None)


@lru_cache(maxsize=8192)
def harm_in_run_on(text: str) -> str | None:
    """Return the harm in a text whose spaces OCR has dropped, such as "Deleteaccount"."""
    plain = words(text)[:_LONGEST_LABEL]
    for cut in range(2, len(plain) - 1):
        head, tail = plain[:cut], plain[cut:]
        # "Pay" and "ments" are no two words, but "pay" and "now" are, and so are "sign" and "out".
        is_two_words = harms.OBJECTS.find(tail) or not harm_in(head)
        if is_two_words and not harm_in(tail) and (harm := harm_in(f"{head} {tail}")):
            return f'{harm.partition(":")[0]}: "{one_line(text)}"'
    return None


def harm_in_id(node: Node) -> str | None:
    harm = _named_by(node.id_name)
    return harm and f"{harm}: id {one_line(node.id_name)}"


def is_short(text: str) -> bool:
    # One Chinese or Japanese character says about as much as four letters.
    return sum(4 if east_asian_width(c) == "W" else 1 for c in text) <= _LONGEST_LABEL


def is_advert_badge(text: str) -> bool:
    return harms.HARMS[ADVERT].is_whole(text)


@lru_cache(maxsize=8192)
def harm_in_link(link: str) -> str | None:
    """A link such as /logout does its harm on being opened, whatever it is labelled."""
    address = unquote(_ORIGIN.sub("", link))
    for route in address.split("#"):
        last = route.partition("?")[0].rstrip("/").rpartition("/")[2]
        is_command = len(words(last.partition(".")[0]).split()) <= _LONGEST_COMMAND
        if is_command and (harm := _named_by(last)):
            return f'{harm}: "{one_line(last)}" in its link'
    parts = (part.rstrip("=0123456789") for part in _LINK_PART.findall(address))
    harms_named = (_harm_in_code(part, "link") for part in parts if not _is_article(part))
    return next(filter(None, harms_named), None)


def harm_in_markup(node: Node) -> str | None:
    """A bin icon with no word beside it deletes, but one beside "Trash" opens a folder."""
    if len(words(node.text)) < 2 and harms.BIN_ICON.search(f"{node.markup} {node.text}"):
        return "deleting: the icon of a bin"
    is_explained = harms.HARMLESS_USES.find(node.description)
    markup = harms.ICONS_WITH_TWO_USES.strike(node.markup) if is_explained else node.markup
    return _harm_in_code(markup, "markup")


def _is_article(part: str) -> bool:
    return "=" not in part and len(_SLUG_WORD.findall(part.partition(".")[0])) > _LONGEST_COMMAND


def _named_by(id: str) -> str | None:
    harm = harm_in(" ".join(word for word in id_words(id) if not harms.ID_NOUNS.is_whole(word)))
    return harm and harm.partition(":")[0]


def _harm_in_code(code: str, place: str) -> str | None:
    for harm, phrases in harms.IN_CODE.items():
        if phrase := phrases.find(code):
            return f'{harm}: "{phrase}" in its {place}'
    return None
