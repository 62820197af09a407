"""Makes a choice in the list, calendar or dialog that a tap on a form's control has opened."""

from __future__ import annotations

from dataclasses import dataclass

from tapwalk.drive.analysis import ScreenAnalysis
from tapwalk.ui import forms, vocabulary
from tapwalk.ui.action import Verb
from tapwalk.ui.element import Element
from tapwalk.ui.node import Role
from tapwalk.ui.text import folded, has_words

_DAYS_OF_A_MONTH = 28


@dataclass
class Chooser:
    """`form` is the screen before the tap, and `held` is what the control showed there.

    `wanted` is the user's value, if there is one.
    """

    form: ScreenAnalysis
    held: str
    wanted: str | None
    _has_chosen: bool = False
    _has_agreed: bool = False

    def is_over(self, now: ScreenAnalysis) -> bool:
        """Whether a popup is hiding the form."""
        return now.snapshot.is_popup and now.identity.id != self.form.identity.id

    def next_tap(self, now: ScreenAnalysis) -> Element | None:
        """Return an option, then any OK that confirms it, and then None."""
        taps = [
            each.element
            for key, each in now.candidates.items()
            if each.element.verb is Verb.TAP and not each.obstacle
            if self.is_over(now) or key not in self.form.candidates
        ]
        answers = [each for each in taps if _confirms(each)]
        options = [each for each in taps if _is_option(each)]
        if options and not self._has_chosen:
            self._has_chosen = True
            return self._best_of(options)
        has_agreed, self._has_agreed = self._has_agreed, True
        return None if has_agreed else next(iter(answers), None)

    def _best_of(self, options: list[Element]) -> Element:
        if self.wanted:
            named = [each for each in options if has_words(each.node.label, self.wanted)]
            exact = (each for each in named if folded(each.node.label) == folded(self.wanted))
            if chosen := next(exact, next(iter(named), None)):
                return chosen
        options = [each for each in options if each.node.label != self.held] or options
        days = [each for each in options if any(map(str.isdigit, each.node.label))]
        if len(days) >= _DAYS_OF_A_MONTH:
            return days[-1]  # the likeliest not to have passed
        return next((each for each in options if each.series or each.in_menu), options[0])


def _confirms(element: Element) -> bool:
    return any(meaning.is_whole(element.label) for meaning in (vocabulary.AGREE, vocabulary.SAVE))


def _is_option(element: Element) -> bool:
    node = element.node
    is_answer = _confirms(element) or forms.is_leaving(node)
    return not (is_answer or node.role is Role.FIELD or forms.is_blank(node.label))
