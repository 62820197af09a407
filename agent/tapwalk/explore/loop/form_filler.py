"""Fills a form before it is submitted, one field at each step."""

from __future__ import annotations

from collections.abc import Iterable

from tapwalk.drive.analysis import ScreenAnalysis
from tapwalk.explore.state.run_state import RunState
from tapwalk.explore.work.input_values import marked, needs_filling, value_for
from tapwalk.store.records import Item
from tapwalk.ui import forms
from tapwalk.ui.action import Verb
from tapwalk.ui.element import Element
from tapwalk.ui.node import Node


class FormFiller:
    """Remembers which fields of the current screen were filled, and chooses the text for each.

    `Planner` asks `field_before` ahead of every submit, and `text_for` ahead of every action.
    """

    def __init__(self, state: RunState, device: int) -> None:
        self._state = state
        self._device = device
        self._screen = ""
        self._typed: set[str] = set()  # fields of that screen, since its form was last submitted
        self._filling_for: Item | None = None
        self._lost_by_filling: set[str] = set()

    def field_before(
        self, element: Element, analysis: ScreenAnalysis, item: Item | None = None
    ) -> Element | None:
        """Return the next field to fill, if this element submits a form."""
        window = analysis.snapshot.front
        # A repeat must be tried in its own state, which may be with the form still empty.
        is_as_it_is = item is not None and (item.state or item.id in self._lost_by_filling)
        if is_as_it_is or window is None or not forms.submits(element, window):
            return None
        readings = self._state.data.readings(self._device, analysis)
        spared = {key for each in readings if each.is_existing for key in each.form.fields}
        for key, candidate in analysis.candidates.items():
            field = candidate.element
            is_spared = key in self._typed or key in spared or candidate.obstacle
            is_open = field.verb is Verb.TYPE and not is_spared
            if is_open and self._state.data.is_foreign(self._device, field):
                continue
            if is_open and needs_filling(field.node, self._value(field.node, analysis)):
                self._filling_for = item
                return field
        return None

    def unfinished(self, within_reach: Iterable[Item]) -> Item | None:
        """Return the submit whose form is being filled, if it is still within reach.

        A half-filled form is finished first. Otherwise a strategy could begin two forms in turn for
        ever.
        """
        submit, self._filling_for = self._filling_for, None
        if submit is None or any(item.id == submit.id for item in within_reach):
            return submit
        self._lost_by_filling.add(submit.id)  # typing hid it, as a filter can
        return None

    def note_screen(self, screen: str) -> None:
        if screen != self._screen:
            self._screen, self._typed = screen, set()

    def forget(self) -> None:
        self._typed.clear()

    def text_for(self, element: Element, analysis: ScreenAnalysis) -> str:
        """Return what to type, if anything, into an element that is about to be operated."""
        if self._state.checklist.commits(self._screen, element.key):
            self.forget()
        if element.verb is not Verb.TYPE:
            return ""
        self._typed.add(element.key)
        return self._value(element.node, analysis)

    def _value(self, field: Node, analysis: ScreenAnalysis) -> str:
        usual = value_for(field, analysis, self._state.settings, self._state.extensions)
        return marked(field, usual, analysis.snapshot.activity)
