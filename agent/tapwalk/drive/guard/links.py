"""Judges an address. A link such as /logout does its harm on being opened, whatever its label."""

from __future__ import annotations

import re
from functools import lru_cache
from urllib.parse import unquote

from tapwalk.drive.guard import harms
from tapwalk.drive.guard.matching import harm_in_code, harm_named_by
from tapwalk.ui.text import CACHED_TEXTS, one_line

_ORIGIN = re.compile(r"^\w+://[^/]*")
_PART = re.compile(r"[^/?#&;]+")
_SCRIPT = re.compile(r"\.(php|aspx?|jsp|cgi|do)$")
_WORD = re.compile(r"\b[^\W\d_]+\b")
_ARTICLE = re.compile(r"/(docs|wiki|help|glossary|tags?)/[^/]+/?$")
_NOUNS = ("post", "tweet", "format")
_LONGEST_COMMAND = 3  # words
_SETS_LANGUAGE = re.compile(
    r"[?&](hl|lang|language|locale|lng|setlang)=\w|/set_?lang|/(lang|language|locale)/[a-z]{2}\b",
    re.I,
)


@lru_cache(maxsize=CACHED_TEXTS)
def harm_in_link(link: str) -> str | None:
    address = unquote(_ORIGIN.sub("", link))
    path, _, fragment = address.partition("#")
    is_anchor = path.strip("/") and "/" not in fragment
    for route in (path, "" if is_anchor else fragment):
        last = route.partition("?")[0].rstrip("/").rpartition("/")[2]
        name = last.partition(".")[0]
        is_name = name in _NOUNS or _ARTICLE.search(route)
        if not (_is_title(last) or is_name) and (harm := harm_named_by(name, is_name=True)):
            return f'{harm}: "{one_line(last)}" in its link'
    parts = (part.rstrip("=0123456789") for part in _PART.findall(address))
    commands = (_SCRIPT.sub("", part) for part in parts if not _is_title(part))
    return next(filter(None, (harm_in_code(command, "link") for command in commands)), None)


def sets_language(link: str, page: str) -> bool:
    """Whether a link asks for a language. Some sites carry the present one in every link."""
    asked = _SETS_LANGUAGE.search(link)
    return asked is not None and link[asked.start() + 1 :].partition("&")[0] not in page


def _is_title(part: str) -> bool:
    """Tell a title, such as `buy-or-rent` or `del-toro`, from a command such as `pay-invoice`."""
    if "=" in part or "_" in part or _SCRIPT.search(part):
        return False
    slug = _WORD.findall(part.partition(".")[0])
    if len(slug) > _LONGEST_COMMAND:
        return True
    is_doubtful = len(slug) == _LONGEST_COMMAND or (len(slug) > 1 and "del" in slug)
    is_plain = harms.OBJECTS.find(part) or (slug[:1] != ["del"] and harm_in_code(part, ""))
    return is_doubtful and not (is_plain or harms.ANY_HARM.is_whole(part))
