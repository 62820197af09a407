"""Works out what a button agrees to from the text around it. A bare OK does what that text says."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from tapwalk.drive.guard import harms
from tapwalk.drive.guard.matching import LONGEST_PROSE, harm_in, is_short
from tapwalk.ui import layout, vocabulary
from tapwalk.ui.node import Node, Role
from tapwalk.ui.snapshot import Window, WindowKind
from tapwalk.ui.text import one_line

_QUESTION_MARKS = ("?", "？", "؟")
_SENTENCE = re.compile(r"[^.!?？؟。！।\n]+[.!?？؟。！।]?")
_LONGEST_ANSWER = 40
_MOST_DIALOG_CONTROLS = 4
# More than this is a document, such as terms of use, which mentions all sorts of things.
_LONGEST_QUESTION = 500
_LONGEST_COMMAND = 3  # words: "Delete account" is a command, and a longer heading is a slogan


class DialogContext:
    """Reads the question, warning or amount that one window shows outside its controls.

    `BuiltinRules` asks it about a control whose own label is harmless.
    """

    def __init__(self, window: Window) -> None:
        self._window = window
        self._nodes = list(window.active.walk())
        self._fields = window.fields

    def objections(self, node: Node) -> Iterator[str]:
        """Yield the plainest objection to an answer, and then each harm that a dialog names."""
        if first := self._objection(node):
            yield first
            yield from self._harms_named if self.is_dialog else ()

    def _objection(self, node: Node) -> str | None:
        label = node.label or node.id_name
        is_brief = len(label) <= _LONGEST_ANSWER
        agrees = is_brief and (
            vocabulary.AGREE.find(label) or node.resource_id == "android:id/button1"
        )
        if self.is_notice:
            return self._asked or self._warning
        if not agrees and self._is_above_the_form(node):
            return None
        if self.is_dialog or agrees:  # in a dialog, every answer but a refusal agrees
            is_choice = layout.is_in_list(node) or node.checkable
            stated = None if is_choice else self._warning or self.amount or self._mentioned
            return self._asked or _first_harm([self._heading]) or stated or self._clash
        if is_brief and vocabulary.ONWARD.find(label):
            return self._asked or self._commanded or self._warning or self.amount
        if vocabulary.SUBMIT.is_whole(label) or (self.amount and not layout.is_in_list(node)):
            return self._commanded
        return None

    def _is_above_the_form(self, node: Node) -> bool:
        """A dialog's tabs and tools come before its fields, and its answers after them."""
        is_answer = node.submits or vocabulary.SUBMIT.find(node.label)
        if not self.is_dialog or is_answer or vocabulary.ONWARD.find(node.label):
            return False
        return layout.is_tab(node) or node.bounds.bottom <= self._top_of_last_field

    @cached_property
    def _top_of_last_field(self) -> float:
        return max((field.bounds.top for field in self._fields), default=-math.inf)

    @cached_property
    def _harms_named(self) -> list[str]:
        return list(dict.fromkeys(filter(None, (_first_harm([s]) for s in self._sentences))))

    @cached_property
    def is_dialog(self) -> bool:
        """Some dialogs fill their window, but they have few controls, and one that declines."""
        if self._window.kind is WindowKind.POPUP:
            return True
        return len(self._controls) <= _MOST_DIALOG_CONTROLS and any(
            vocabulary.DISMISS.is_whole(node.label) and not vocabulary.UP.find(node.label)
            for node in self._controls
        )

    @property
    def is_notice(self) -> bool:
        """Whether this is a dialog with nothing to decide."""
        return self.is_dialog and len(self._controls) == 1

    @cached_property
    def amount(self) -> str | None:
        for text in self._statements + [field.text for field in self._fields]:
            if amount := harms.AMOUNT.search(text):
                return f'confirms an amount: "{one_line(amount[0])}"'
        return "confirms an amount in a field" if any(map(is_amount, self._fields)) else None

    @cached_property
    def _controls(self) -> list[Node]:
        return [node for node in self._nodes if node.clickable and layout.is_control(node)]

    @cached_property
    def _statements(self) -> list[str]:
        """What the window says outside its controls."""
        said = layout.outside_controls(self._window)
        texts = ((node.role is Role.SEEN and node.hint) or node.wording for node in said)
        return [text[:LONGEST_PROSE] for text in dict.fromkeys(texts) if text]

    @cached_property
    def _sentences(self) -> list[str]:
        return [s.strip() for text in self._statements for s in _SENTENCE.findall(text)]

    @cached_property
    def _heading(self) -> str:
        heading = layout.title_of(self._window) or next(iter(self._statements), "")
        return heading if is_short(heading) else ""

    @cached_property
    def _asked(self) -> str | None:
        questions = (sentence for sentence in self._sentences if sentence.endswith(_QUESTION_MARKS))
        return _first_harm(q for q in questions if not harms.ASKS_FOR_HELP.find(q))

    @cached_property
    def _commanded(self) -> str | None:
        return _first_harm(
            [self._heading] if len(self._heading.split()) <= _LONGEST_COMMAND else []
        )

    @cached_property
    def _mentioned(self) -> str | None:
        is_document = sum(map(len, self._sentences)) > _LONGEST_QUESTION
        return None if is_document else _first_harm(self._sentences)

    @cached_property
    def _clash(self) -> str | None:
        """To go on although a name is taken is to overwrite. A form may only be refusing it."""
        taken = next(filter(harms.NAME_IS_TAKEN.find, self._sentences), None)
        return taken and (None if self._fields else f'confirms overwriting: "{one_line(taken)}"')

    @cached_property
    def _warning(self) -> str | None:
        warning = next(filter(harms.WARNINGS.find, self._sentences), None)
        return warning and f'confirms a warning: "{one_line(warning)}"'


def is_amount(field: Node) -> bool:
    is_named_so = harms.AMOUNT_FIELDS.find(layout.purpose_of(field))
    return bool(is_named_so or harms.AMOUNT.search(field.text))


def _first_harm(texts: Iterable[str]) -> str | None:
    harm = next((h for h in map(harm_in, texts) if h and not h.startswith(harms.ADVERT)), None)
    return harm and f"confirms {harm}"
