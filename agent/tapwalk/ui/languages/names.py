"""Recognises the names of languages. `python -m tools.language_names` writes names.tsv."""

from __future__ import annotations

import csv
import re
from functools import cache, lru_cache
from importlib.resources import files

from tapwalk.ui.languages.meaning import spelled
from tapwalk.ui.text import CACHED_TEXTS

_DETAIL = re.compile(r"[(（\[,/|·–—]| - ")  # as in "Português (Brasil)" and "German - Deutsch"
_LONGEST_NAME = 60


@lru_cache(maxsize=CACHED_TEXTS)
def language_named(label: str, *, in_english_too: bool = False) -> str | None:
    """Return the code of the language whose own name a label is."""
    own, english = _names()
    parts = map(spelled, _DETAIL.split(label)[:2] if len(label) <= _LONGEST_NAME else [])
    codes = (own.get(part) or (english.get(part) if in_english_too else None) for part in parts)
    return next(filter(None, codes), None)


@cache
def _names() -> tuple[dict[str, str], dict[str, str]]:
    lines = files(__package__).joinpath("names.tsv").read_text("utf-8").splitlines()
    rows = list(csv.reader((line for line in lines if not line.startswith("#")), delimiter="\t"))
    own = {spelled(name): code for code, name, _ in rows}
    return own, {spelled(name): code for code, _, name in rows}
