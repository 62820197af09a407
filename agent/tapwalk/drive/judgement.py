"""The guard's own judgement: whether operating a control is likely to do harm."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from unicodedata import east_asian_width

from tapwalk.drive import harms
from tapwalk.ui import layout, vocabulary
from tapwalk.ui.action import Verb
from tapwalk.ui.node import SCROLLERS, Node, Role
from tapwalk.ui.snapshot import Window, WindowKind
from tapwalk.ui.text import id_words, one_line

_SENTENCE = re.compile(r"[^.!?？。！\n]+[.!?？。！]?")
# Longer than this is prose, which mentions things without offering to do them.
_LONGEST_LABEL = 80
_LONGEST_PROSE = 2000


@lru_cache(maxsize=8192)
def harm_in(text: str) -> str | None:
    """The harm that a label offers, as a reason to show."""
    offer = harms.PLACES.strike(text[:_LONGEST_PROSE])
    for harm, phrases in harms.HARMS.items():
        if phrases.find(offer):
            return f'{harm}: "{one_line(text)}"'
    return None


def _is_label(text: str) -> bool:
    # One Chinese or Japanese character says about as much as four letters.
    return sum(4 if east_asian_width(c) == "W" else 1 for c in text) <= _LONGEST_LABEL


def _harm_in_id(node: Node) -> str | None:
    harm = harm_in(" ".join(w for w in id_words(node.id_name) if not harms.ID_NOUNS.is_whole(w)))
    return f"{harm.partition(':')[0]}: id {one_line(node.id_name)}" if harm else None


class Judgement:
    """Judges the controls of one window."""

    def __init__(self, window: Window) -> None:
        self._window = window
        self._nodes = list(window.active.walk())

    def objection(self, verb: Verb, node: Node) -> str | None:
        if verb is Verb.TYPE:
            return self._to_typing(node)
        if verb is Verb.ENTER:
            return self._to_typing(node) or self._to_submitting
        if verb.is_scroll:
            return self._to_swiping_rows if self._is_across_rows(verb, node) else None
        if node.role is Role.FIELD:
            return None
        return self._to_keys(node) or self._to_advert(node) or self._to_tapping(node)

    def _to_tapping(self, node: Node) -> str | None:
        if vocabulary.DISMISS.is_whole(node.label):
            return None
        if self._window.kind is WindowKind.POPUP and vocabulary.REFUSE.find(node.label):
            # "Don't delete" declines, but "Don't save" discards.
            return harm_in(node.label) if harms.UNSAVED.find(node.label) else None
        return next(self._own_harms(node), None) or self._to_agreeing(node)

    def _own_harms(self, node: Node) -> Iterator[str]:
        parts = list(node.parts())
        is_wordless = not any(part.wording for part in parts)
        for part in parts:
            for text in (part.text, part.description):
                lines = text[:_LONGEST_PROSE].splitlines()
                yield from filter(None, map(harm_in, filter(_is_label, lines)))
            if (part is node or is_wordless) and (harm := _harm_in_id(part)):
                yield harm
        if node.role is Role.BUTTON and harms.AMOUNT.search(node.label):
            yield f'paying: "{one_line(node.label)}"'
        if (node.checkable or node.role is Role.SLIDER) and is_wordless and node.parent:
            # A bare switch or slider does what the words beside it say.
            beside = (part.wording for part in node.parent.parts() if part.wording)
            yield from filter(None, map(harm_in, filter(_is_label, beside)))

    def _to_agreeing(self, node: Node) -> str | None:
        """A bare OK does whatever the text around it says."""
        label = node.label or node.id_name
        agrees = vocabulary.AGREE.find(label) or node.resource_id == "android:id/button1"
        goes_on = vocabulary.ONWARD.find(label)
        is_popup = self._window.kind is WindowKind.POPUP
        if is_popup and self._harmful_question:
            return self._harmful_question  # then every answer but a refusal agrees
        if not (agrees or goes_on) or len(label) > _LONGEST_LABEL // 2:
            return self._harmful_question if vocabulary.SUBMIT.is_whole(label) else None
        if is_popup and self._is_mere_notice:
            return None
        return self._harmful_question or self._warning or self._amount or self._harm_in_dialog

    def _to_typing(self, field: Node) -> str | None:
        purpose = harms.OPEN_CODES.strike(layout.purpose_of(field))
        if field.password or harms.SECRETS.find(purpose):
            return "a password, PIN or code is never invented"
        return None

    def _to_keys(self, node: Node) -> str | None:
        return "a PIN pad" if self._has_secret_keypad and _digit_on(node) else None

    def _to_advert(self, node: Node) -> str | None:
        frame = self._window.root.bounds
        for part in (node, *node.ancestors()):
            # A layout that fills the screen is named for the advert that it leaves room for.
            if part.bounds.area * 2 < frame.area and harms.ADVERT_IDS.find(part.id_name):
                return f"an advert: id {one_line(part.id_name)}"
        return None

    def _is_across_rows(self, verb: Verb, node: Node) -> bool:
        return node.role is Role.LIST and verb.is_sideways != layout.runs_sideways(node)

    @cached_property
    def _to_swiping_rows(self) -> str | None:
        hints = (node.wording for node in self._nodes if harms.SLIDE_TO.find(node.wording))
        return next(filter(None, map(harm_in, hints)), None)

    @cached_property
    def _to_submitting(self) -> str | None:
        """Enter submits a form as its button would."""
        buttons = (
            node
            for node in self._nodes
            if node.clickable and node.role is not Role.FIELD and not _in_list(node)
        )
        return next(filter(None, map(self._to_tapping, buttons)), None) or self._amount

    @cached_property
    def _statements(self) -> list[str]:
        """What the window says outside its controls."""
        said = self._window.active.walk(unless=layout.is_control)
        return [node.wording[:_LONGEST_PROSE] for node in said if node.wording]

    @cached_property
    def _sentences(self) -> list[str]:
        return [s.strip() for text in self._statements for s in _SENTENCE.findall(text)]

    @cached_property
    def _harmful_question(self) -> str | None:
        asked = [sentence for sentence in self._sentences if sentence.endswith(("?", "？"))]
        heading = layout.title_of(self._window) or next(iter(self._statements), "")
        if _is_label(heading):
            asked.append(heading)
        harm = next((h for h in map(harm_in, asked) if h and not h.startswith("an advert")), None)
        return harm and f"confirms {harm}"

    @cached_property
    def _warning(self) -> str | None:
        warning = next(filter(harms.WARNINGS.find, self._sentences), None)
        return warning and f'confirms a warning: "{one_line(warning)}"'

    @cached_property
    def _amount(self) -> str | None:
        fields = [node for node in self._nodes if node.role is Role.FIELD]
        for text in self._statements + [field.text for field in fields]:
            if amount := harms.AMOUNT.search(text):
                return f'confirms an amount: "{one_line(amount[0])}"'
        if any(harms.AMOUNT_FIELDS.find(layout.purpose_of(field)) for field in fields):
            return "confirms an amount in a field"
        return None

    @cached_property
    def _harm_in_dialog(self) -> str | None:
        """A dialog is about one thing, so all that it says bears on its buttons."""
        sentences = self._sentences if self._window.kind is WindowKind.POPUP else []
        harm = next(filter(None, map(harm_in, sentences)), None)
        return harm and f"confirms {harm}"

    @cached_property
    def _is_mere_notice(self) -> bool:
        """With one button and no warning there is nothing to decide."""
        controls = [node for node in self._nodes if node.clickable and node.role not in SCROLLERS]
        return len(controls) == 1 and not self._warning

    @cached_property
    def _has_secret_keypad(self) -> bool:
        digits = {_digit_on(node) for node in self._nodes if node.clickable} - {None}
        if len(digits) < 10:
            return False
        said = [text for node in self._nodes for text in (node.wording, node.id_name)]
        if any(node.password for node in self._nodes) or any(map(harms.SECRETS.find, said)):
            return True
        # When in doubt it is a PIN pad: a wrong guess at one locks an account.
        return "=" not in said and not any(map(harms.OPEN_KEYPADS.find, said))


def _digit_on(node: Node) -> str | None:
    texts = (text for part in node.parts() for text in (part.text, part.description))
    return next(
        (m[1] for text in texts if (m := re.fullmatch(r"(\d)(\W+[A-Z]{3,4})?", text))), None
    )


def _in_list(node: Node) -> bool:
    return any(ancestor.role is Role.LIST for ancestor in node.ancestors())
