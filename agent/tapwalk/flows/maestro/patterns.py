"""Writes Maestro's regular expressions as the plainest keys of a target that mean the same."""

from __future__ import annotations

import re

import regex

from tapwalk.settings.patterns import is_too_large

_SPECIAL = re.compile(r"[\\.^$*+?()[\]{}|]")
_LITERAL = re.compile(r"(?:[^\\.^$*+?()[\]{}|]|\\\W)+")
_AROUND = re.compile(r"\.\*(.+)\.\*", re.DOTALL)
_DEFAULT_FLAGS = re.compile(r"^\(\?[ims]+\)")
_QUOTED = re.compile(r"\\Q(.*?)(?:\\E|$)", re.DOTALL)
_SURELY_SYNTAX = re.compile(r"\.[*+]|\\[dswDSW.]|\(\?|\S\|\S")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


def is_surely_a_pattern(text: str) -> bool:
    """Whether no one would expect to see these very characters on a screen."""
    return bool(_SURELY_SYNTAX.search(text))


def for_text(source: str) -> tuple[str, str]:
    """Return the key and the value for a `text`, which matches as a pattern or else as written."""
    if (pattern := _pattern(source)) is None:
        return "text", source
    if (literal := _literal(pattern)) is not None:
        return "text", literal
    around = _AROUND.fullmatch(pattern)
    # `contains` ignores the spaces at its ends.
    if around and (literal := _literal(around[1])) and literal == literal.strip():
        return "contains", literal
    if not is_surely_a_pattern(source) and _SPECIAL.search(source.replace(".", "")):
        pattern = f"{pattern}|{_escaped(source)}"
    if "[" not in pattern:
        pattern = _ASTRAL.sub(r"(?:\g<0>|\\.\\.)", pattern)  # a dump has two dots for an emoji
    return "pattern", pattern


def for_id(source: str) -> tuple[str, str]:
    """Return the key and the value for an `id`. A lone dot in one separates names."""
    pattern = _pattern(source)
    if pattern is None or not _SPECIAL.search(source.replace(".", "")):
        return "id", source
    return ("id", literal) if (literal := _literal(pattern)) else ("id_pattern", pattern)


def _pattern(source: str) -> str | None:
    """Turn Java's syntax into Python's. Maestro takes a text that is no pattern as written."""
    pattern = _QUOTED.sub(lambda quoted: _escaped(quoted[1]), _DEFAULT_FLAGS.sub("", source))
    if is_too_large(pattern):
        return pattern  # for the target to refuse
    try:
        regex.compile(pattern)
    except (regex.error, RecursionError, OverflowError, ValueError):
        return None
    return pattern


def _literal(pattern: str) -> str | None:
    """Return the one text that a pattern matches, if it is that simple."""
    bare = re.sub(r"^\^|(?<!\\)\$\Z", "", pattern)
    return re.sub(r"\\(\W)", r"\1", bare) if _LITERAL.fullmatch(bare) else None


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)
