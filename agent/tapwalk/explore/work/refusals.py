"""Reads why an app has refused a form, and works out what to type instead."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tapwalk.drive.analysis import ScreenAnalysis
from tapwalk.drive.guard import harms
from tapwalk.explore.work.form_parts import FormParts
from tapwalk.explore.work.input_values import OWN_MARK, suiting_words
from tapwalk.ui import layout, vocabulary
from tapwalk.ui.element import Element
from tapwalk.ui.forms import offers_suggestions
from tapwalk.ui.geometry import Rect
from tapwalk.ui.node import Node, Role
from tapwalk.ui.text import Phrases, has_words, one_line

PREFIX = "a"  # it brings up suggestions, of which one is then chosen
_BLOCKED = "the browser would not send it as it was filled in"
_MOST_DIALOG_CONTROLS = 3
_LONGEST_COMPLAINT = 300
_LONGEST_VALUE = 500
_NUMBER = re.compile(r"(?<![\w.])\d{1,9}(?!\w)")
_EXAMPLE = re.compile(
    r"""(?:e\.g\.|example|such as|like)[:,]?\s+["“']?([^\s"”')]*[^\s"”').,])""", re.I
)
_DATE_FORMAT = re.compile(r"\b[DMY]{2,4}(?:[-/. ][DMY]{2,4}){1,2}\b", re.I)
_DATE_PARTS = {"DD": "02", "MM": "01", "YY": "99", "YYYY": "2099"}
_DIGITS = Phrases("digit, digits, dígitos, ziffern, chiffres, цифр*")
_LETTERS = Phrases("char*, letter, letters, caracteres, caractères, zeichen, символ*, 字")
_UPPER_CASE = Phrases("uppercase, upper case, capital*, mayúsculas, großbuchstaben, majuscules")
_ONE_WORD = Phrases("""
    lowercase, lower case, space, spaces, whitespace, alphanumeric, slug, hyphens, underscores
    minúsculas, espacios, kleinbuchstaben, leerzeichen, minuscules, espaces, пробел*
""")
_FUTURE = Phrases("future, past, after, futur*, zukunft")
_LAST_RESORTS = ("2", OWN_MARK, "2099-01-02")


@dataclass(frozen=True)
class Complaint:
    """One thing that the app said against a form. A toast has no `bounds`."""

    text: str
    bounds: Rect | None = None


def complaints_about(
    form: FormParts, before: ScreenAnalysis, now: ScreenAnalysis, toasts: Sequence[str]
) -> list[Complaint]:
    """Return the refusals that have come up since `before`, the screen of the first submit."""
    shown = now.snapshot
    assert shown.front is not None
    controls = sum(node.clickable for node in shown.nodes)
    is_notice = shown.is_popup and controls <= _MOST_DIALOG_CONTROLS and not shown.front.fields
    keys = [form.submit.key, *(field.key for field in form.fields[:1])]
    is_still_there = all(key in now.candidates for key in keys)
    if not form.fields:  # the next page of a quiz has the same button
        is_still_there &= set(before.prose) <= set(now.prose)
    if not (is_notice or is_still_there):
        return []
    if is_notice and any(text.rstrip().endswith("?") for text in {*now.prose} - {*before.prose}):
        return []  # it asks whether to go on
    said = said_against(before, now)
    found = [Complaint(node.wording, None if is_notice else node.bounds) for node in said]
    found += map(Complaint, filter(_is_refusal, toasts))
    invalid = (
        each for each in form.controls if each.node.is_invalid and each.key in now.candidates
    )
    is_blocked = form.submit.node.submits and any(
        now.candidates[e.key].element.node.is_invalid for e in invalid
    )
    return found or ([Complaint(_BLOCKED)] if is_blocked and before.prose == now.prose else [])


def said_against(before: ScreenAnalysis, now: ScreenAnalysis) -> list[Node]:
    """Return the texts that refuse something, if they are new or are marked as alerts."""
    known = {node.wording for node in before.snapshot.nodes}
    texts = layout.outside_controls(now.snapshot.front) if now.snapshot.front else ()
    fresh = (node for node in texts if node.role is Role.NOTICE or node.wording not in known)
    return [node for node in fresh if _is_refusal(node.wording)]


def _is_refusal(text: str) -> bool:
    return len(text) <= _LONGEST_COMPLAINT and bool(vocabulary.REFUSAL.find(text))


def blamed(
    field: Element, fields: Sequence[Element], complaints: Sequence[Complaint]
) -> str | None:
    """Return what is said against one field: by its name, by its value, or just below it."""
    node, box = field.node, field.node.bounds
    values = [each.node.content for each in fields if OWN_MARK in each.node.content]
    quoting = [each for each in complaints if any(value in each.text for value in values)]
    if quoted := [each.text for each in quoting if node.content and node.content in each.text]:
        return " ".join(quoted)
    complaints = [each for each in complaints if each not in quoting]
    names = filter(None, (node.wording, layout.caption_of(node), node.id_name))
    clues = [*(name.strip(" :*") for name in names), *filter(None, [node.content.strip()])]
    below = Rect(box.left, box.bottom - 1, box.right, box.bottom + box.height)
    own = [
        each.text
        for each in complaints
        if any(clue and has_words(each.text, clue) for clue in clues)
        or (each.bounds and each.bounds.overlaps(below))
    ]
    if not own and (node.is_invalid or len(fields) == 1):
        own = [each.text for each in complaints]
    return " ".join(own) or None


def other_values(field: Element, complaint: str, number: int, *, is_first: bool) -> Iterator[str]:
    """Yield values that may answer a complaint, likeliest first. `number` makes one unique."""
    held = field.node.content
    rest = complaint.replace(held, " ") if len(held) > len("00") else complaint
    numbers = [min(int(each), 10**6) for each in _NUMBER.findall(rest)]
    if offers_suggestions(field.node):
        yield PREFIX
    if harms.NAME_IS_TAKEN.find(rest) or has_words(rest, "already"):
        yield held.replace("@", f"{number}@") if "@" in held else f"{held}{number}"
    if layout_of_date := _DATE_FORMAT.search(rest):
        yield re.sub(
            r"[DMY]+", lambda part: _DATE_PARTS.get(part[0], "01"), layout_of_date[0].upper()
        )
    yield from _EXAMPLE.findall(rest)
    if _UPPER_CASE.find(rest):
        yield (held := "".join(filter(str.isalpha, held or OWN_MARK)).upper())
    elif _ONE_WORD.find(rest):
        yield (held := "".join(filter(str.isalnum, held or OWN_MARK)).lower())
    for limit in numbers:
        length = min(limit, _LONGEST_VALUE)
        if _DIGITS.find(rest):
            yield "1" * length
        elif _LETTERS.find(rest):
            yield (held or OWN_MARK).ljust(length, "x")[:length].strip()
        else:
            yield from (str(limit), str(limit + 1))
    if _FUTURE.find(rest):
        yield held.replace("2000", "2099")
    yield from suiting_words(rest) if rest == complaint or is_first else ()
    if not is_first:
        yield ""  # it may be for the name of something that exists
    yield from _LAST_RESORTS


def in_one_line(complaints: Sequence[Complaint]) -> str:
    return one_line(" ".join(dict.fromkeys(each.text for each in complaints)), 200)
