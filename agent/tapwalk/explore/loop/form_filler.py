"""Fills a form before it is submitted, one control at each step, and corrects it if refused."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from tapwalk.drive.analysis import ScreenAnalysis
from tapwalk.explore.loop.chooser import Chooser
from tapwalk.explore.state.run_state import RunState
from tapwalk.explore.work import refusals
from tapwalk.explore.work.form_parts import FormParts, opens_chooser, sends
from tapwalk.explore.work.input_values import given_for, is_guess, marked, needs_filling, value_for
from tapwalk.explore.work.shown_forms import OFF, value_of
from tapwalk.explore.work.shown_words import ShownWords
from tapwalk.settings.tables import InputSettings
from tapwalk.store.reasons import DISABLED
from tapwalk.store.records import FAULTS, ActionRecord, Item, Status
from tapwalk.ui.action import Verb
from tapwalk.ui.element import Element
from tapwalk.ui.forms import is_search
from tapwalk.ui.node import Node
from tapwalk.ui.text import folded, has_words

_MOST_SUBMITS = 6


@dataclass
class _Lessons:
    """What the refusals of one form have taught. `first_look` is from before any of them."""

    first_look: ScreenAnalysis | None = None
    values: dict[str, str] = field(default_factory=dict)  # by the key of the field
    refused: set[tuple[str, str]] = field(default_factory=set)
    is_thorough: bool = False


class FormFiller:
    """Chooses each input that prepares a form, for one device.

    `Planner` calls `review` after each look, and `step_before` and `note_submit` ahead of a submit.
    While `chooser` is set, a list or a picker may be open, and it has the next tap.
    """

    def __init__(self, state: RunState, device: int) -> None:
        self._state = state
        self._device = device
        self._given = state.settings[InputSettings]
        self._words = ShownWords()
        self._screen = ""
        self._handled: set[str] = set()  # controls of that screen, since its form was last sent
        self._filling_for: Item | None = None
        self._lost_by_filling: set[str] = set()
        self._lessons: defaultdict[str, _Lessons] = defaultdict(_Lessons)
        self._corrected: dict[str, str] = {}  # the values of the form that is being filled
        self._sent: tuple[Item, FormParts] | None = None
        self.chooser: Chooser | None = None

    def review(
        self, now: ScreenAnalysis, last: ActionRecord | None, toasts: Callable[[], Sequence[str]]
    ) -> None:
        """If the last action was a submit that the app has refused, have it tried again."""
        self._words.note(now)
        if now.identity.id != self._screen and not self.chooser:
            self._screen, self._handled = now.identity.id, set()
        sent, self._sent = self._sent, None
        if sent and last and last.item == sent[0].id:
            item = self._state.checklist.current(sent[0])
            if item.action == last.id:
                self._judge(item, sent[1], now, () if item.result in FAULTS else toasts())

    def step_before(
        self, element: Element, analysis: ScreenAnalysis, item: Item | None = None
    ) -> Element | None:
        """Return the next control to fill or choose in, if this element sends a form."""
        window = analysis.snapshot.front
        # A repeat must be tried in its own state, which may be with the form still empty.
        is_as_it_is = item is not None and (item.state or item.id in self._lost_by_filling)
        if is_as_it_is or window is None or not sends(element, window):
            return None
        known = item or self._state.checklist.find(analysis.identity.id, element.key)
        lessons = self._lessons_of(known) if known else _Lessons()
        self._corrected = lessons.values
        step = next(self._steps(self._open_parts(element, analysis), analysis, lessons), None)
        if step:
            self._filling_for = item
            self._handled.add(step.key)
            if opens_chooser(step.node) or lessons.values.get(step.key) == refusals.PREFIX:
                wanted = given_for(step.node, self._given)
                self.chooser = Chooser(analysis, value_of(step.node), wanted)
        return step

    def step_to_enable(self, analysis: ScreenAnalysis) -> Element | None:
        """Return the next control of a form whose button stays disabled until it is filled in."""
        for key, candidate in analysis.candidates.items():
            item = candidate.obstacle == DISABLED and self._state.checklist.find(
                analysis.identity.id, key
            )
            if item and item.result is None and item.id not in self._lost_by_filling:
                self._lessons_of(item).is_thorough = True
                if step := self.step_before(candidate.element, analysis):
                    return step
                self._lost_by_filling.add(item.id)
        return None

    def note_submit(self, item: Item, element: Element, analysis: ScreenAnalysis) -> None:
        window = analysis.snapshot.front
        if window and not item.state and sends(element, window):
            self._sent = (item, self._open_parts(element, analysis))
            lessons = self._lessons_of(item)
            lessons.first_look = lessons.first_look or analysis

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

    def forget(self) -> None:
        self._handled.clear()
        self.chooser = None

    def text_for(self, element: Element, analysis: ScreenAnalysis) -> str:
        """Return what to type, if anything, into an element that is about to be operated."""
        is_filling = element.key in self._handled or self.chooser
        if self._state.checklist.commits(self._screen, element.key) and not is_filling:
            self.forget()
        if element.verb is not Verb.TYPE:
            return ""
        self._handled.add(element.key)
        chosen = self._state.chosen_text(analysis, element.key)
        if chosen is not None:
            return chosen
        return self._corrected.get(element.key, self._value(element.node, analysis))

    def _lessons_of(self, submit: Item) -> _Lessons:
        return self._lessons[submit.part or submit.id]

    def _open_parts(self, submit: Element, analysis: ScreenAnalysis) -> FormParts:
        """Return a form without what is guarded, and what was there before the run."""
        data = self._state.data
        existing = (each for each in data.readings(self._device, analysis) if each.is_existing)
        spared = {key for each in existing for key in each.form.controls}
        elements = [
            each.element
            for key, each in analysis.candidates.items()
            if not (key in spared or each.obstacle or each.decision.destroys)
            if not (each.element.verb is Verb.TYPE and data.is_foreign(self._device, each.element))
        ]
        return FormParts.of(submit, elements)

    def _steps(self, form: FormParts, now: ScreenAnalysis, lessons: _Lessons) -> Iterator[Element]:
        def is_due(field: Element) -> bool:
            if field.key in lessons.values:
                return field.node.content != lessons.values[field.key]
            return needs_filling(field.node, self._value(field.node, now))

        steps = [*filter(is_due, form.fields), *self._given_choices(form), *form.unanswered()]
        steps += form.optional() if lessons.is_thorough else []
        return (step for step in steps if step.key not in self._handled)

    def _given_choices(self, form: FormParts) -> Iterator[Element]:
        """Yield the choices that do not yet show the user's value from `inputs.values`."""
        for each in form.controls if self._given.values else ():
            wanted = (
                each.verb is Verb.TAP
                and opens_chooser(each.node)
                and given_for(each.node, self._given)
            )
            if wanted and folded(value_of(each.node)) != folded(wanted):
                yield each
        for group in form.choice_groups if self._given.values else ():
            wanted = given_for(group[0].node, self._given)
            named = (each for each in group if wanted and has_words(each.label, wanted))
            yield from [each for each in named if value_of(each.node) == OFF][:1]

    def _judge(
        self, item: Item, form: FormParts, now: ScreenAnalysis, toasts: Sequence[str]
    ) -> None:
        checklist, lessons = self._state.checklist, self._lessons_of(item)
        before = lessons.first_look or now
        complaints = (
            [] if item.result in FAULTS else refusals.complaints_about(form, before, now, toasts)
        )
        item = checklist.update(item, refusal=refusals.in_one_line(complaints))
        if not (
            complaints
            and item.tries < _MOST_SUBMITS
            and self._learn(lessons, form, now, complaints)
        ):
            lessons.first_look = lessons.first_look if complaints else None
            return
        # The page that answers a form may count as another screen.
        again = checklist.find(now.identity.id, item.key) if item.key in now.candidates else None
        checklist.update(again or item, status=Status.PENDING, reason="")
        self._filling_for, self._handled = again, set()

    def _learn(
        self,
        lessons: _Lessons,
        form: FormParts,
        now: ScreenAnalysis,
        complaints: list[refusals.Complaint],
    ) -> bool:
        """Choose what to do differently at the next try. Return False if there is nothing."""
        fields, earlier = form.fields, dict(lessons.values)
        lessons.refused |= {(each.key, each.node.content) for each in fields}
        for each in fields:
            if given_for(each.node, self._given) is not None:
                continue
            if complaint := refusals.blamed(each, fields, complaints):
                number = self._state.actions.count
                values = refusals.other_values(each, complaint, number, is_first=each is fields[0])
                fresh = (value for value in values if (each.key, value) not in lessons.refused)
                lessons.values[each.key] = next(fresh, each.node.content)
        has_learned = lessons.values != earlier
        if not (has_learned or lessons.is_thorough):
            lessons.is_thorough = True
            has_learned = any(form.optional())
        if "" in lessons.values.values() or not has_learned:
            guesses = (e for e in fields[1:] if is_guess(e.node, self._usual(e.node, now)))
            lessons.values = {each.key: "" for each in guesses} | lessons.values
        return has_learned or lessons.values != earlier

    def _usual(self, field: Node, analysis: ScreenAnalysis) -> str:
        return value_for(field, analysis, self._state.settings, self._state.extensions)

    def _value(self, field: Node, analysis: ScreenAnalysis) -> str:
        usual = self._usual(field, analysis)
        own = marked(field, usual, analysis.snapshot.activity)
        return self._words.word if own != usual and self._words.word and is_search(field) else own
