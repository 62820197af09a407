"""Reads what one device did as deeds, each with the way that led to it from a launch."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from tapwalk.explore.map.flow_builder import DraftStep, FlowBuilder, FlowDraft, opening_step
from tapwalk.explore.state.run_state import RunState
from tapwalk.explore.work.planned_action import PUT_KEYBOARD_AWAY
from tapwalk.flows.target import Target
from tapwalk.store.records import FAULTS, ActionRecord, Item, Rank
from tapwalk.ui.action import UNDO, Verb

_ENTERING = (Verb.TYPE, Verb.TAP, Verb.HOVER, Verb.DRAG)
_SINCE_THE_LAST_CLEAR = """
    id <= ?1 and device = ?2 and purpose != 'check' and result != 'not delivered' and id > (
        select coalesce(max(id), 0) from actions where id < ?1 and device = ?2 and verb = 'clear'
    )
"""


@dataclass(frozen=True)
class Stop:
    """A place on the way from the launch, and the steps that led to it from the stop before."""

    place: str
    steps: tuple[DraftStep, ...]
    back_leaves_it: bool = True


Way = tuple[Stop, ...]


@dataclass(frozen=True, eq=False)
class Deed:
    """One action with its surroundings.

    - `item`: the control that it operated, if the map has it.
    - `steps`: its own step, after any scrolling that it needs, and before any way back to the app.
    - `way`, `way_after`: the stops from the launch, before it and after it.
    - `visit`: the deeds that had changed its screen since the arrival there.
    """

    sent: ActionRecord
    item: Item | None
    steps: tuple[DraftStep, ...]
    way: Way
    way_after: Way
    visit: tuple[Deed, ...]

    @property
    def steps_from_launch(self) -> list[DraftStep]:
        return [*(step for stop in self.way for step in stop.steps), *self.steps]

    @property
    def is_by_address(self) -> bool:
        return bool(self.way) and not self.way[0].place

    @property
    def leads_on(self) -> bool:
        return bool(self.way_after) and all(self.way_after[-1] is not stop for stop in self.way)

    @property
    def is_submit(self) -> bool:
        return self.item is not None and self.item.is_submit


@dataclass
class _Visit:
    deeds: list[Deed] = field(default_factory=list)
    scrolled: str = ""  # "down" or "right", once the screen has been scrolled


def read_history(state: RunState, builder: FlowBuilder, last: ActionRecord) -> list[Deed]:
    """Return the deeds of a device up to the action `last`, since its data was last cleared."""
    actions = state.store.select(ActionRecord, _SINCE_THE_LAST_CLEAR, last.id, last.device)
    needed = list(_with_steps(actions, builder))
    reader = _Reader(state, builder.logged_in(last.id))
    if needed and (start := builder.start(needed[0][1][0])):
        reader.begin_on(Stop(start[0].led_to, (builder.launch, *start)))
    return list(reader.read(needed))


def _with_steps(
    actions: Iterable[ActionRecord], builder: FlowBuilder
) -> Iterator[tuple[ActionRecord, list[DraftStep]]]:
    """Yield the actions that a flow needs. Those in other apps go with the one before them."""
    steps: list[DraftStep] = []
    latest = None
    for sent in actions:
        step = builder.step_of(sent)
        if step is None or sent.note == PUT_KEYBOARD_AWAY.note:
            continue
        if sent.screen or step.is_launch or sent.verb is Verb.OPEN or sent.verb.is_condition:
            if latest:
                yield latest, steps
            latest, steps = sent, [step]
        elif latest and latest.result not in FAULTS:
            steps.append(step)
    if latest:
        yield latest, steps


class _Reader:
    """Follows the actions as the back stack would, with a visit for each stop."""

    def __init__(self, state: RunState, start: FlowDraft) -> None:
        self._atlas = state.atlas
        self._screens = state.graph.screens
        self._root = Stop("", tuple(start))
        self._address = ""
        self._way: Way = ()
        self._visits = [_Visit()]
        self._conditions: set[Verb] = set()  # those in force that move controls out of sight

    def begin_on(self, stop: Stop) -> None:
        """Give the first stop of a run that began without a launch."""
        self._way = (stop,)

    def read(self, actions: list[tuple[ActionRecord, list[DraftStep]]]) -> Iterator[Deed]:
        # An action ends where the next one starts, since its screen may have moved on by itself.
        ends = [sent.screen for sent, _ in actions[1:]] + [""]
        for (sent, steps), end in zip(actions, ends, strict=True):
            target = self._atlas.place(end or (sent.led_to if sent.led_to in self._screens else ""))
            item, visit = self._atlas.item(sent.screen, sent.key), self._visits[-1]
            is_scroll = sent.verb.is_scroll and not steps[0].is_stage
            is_along_list = is_scroll and not (item and item.rank is Rank.SECOND_PASS)
            if is_along_list and target == self._atlas.place(sent.screen) and end:
                visit.scrolled = "right" if sent.verb.is_sideways else "down"
                continue
            own = (
                *_scroll_to(steps[0], "" if self._is_in_first_sight(sent) else visit.scrolled),
                *(replace(s, led_to=target) for s in steps),
            )
            deed = Deed(sent, item, own, self._way, self._way, _in_form_of(item, visit.deeds))
            if steps[0].is_launch:
                deed = replace(deed, way=(), way_after=(Stop(target, own),))
            elif sent.verb is Verb.OPEN:
                way = (self._root, Stop(target, own, back_leaves_it=False))
                deed = replace(deed, way=way[:1], way_after=way)
            elif self._has_loaded_page(deed, target):
                opening = Stop(target, (opening_step(sent.address, target),), back_leaves_it=False)
                deed = replace(deed, way_after=(self._root, opening))
            elif target and self._way:
                deed = replace(deed, way_after=self._way_to(target, deed))
            self._follow(deed)
            yield deed

    def _has_loaded_page(self, deed: Deed, target: str) -> bool:
        """Whether a deed has led to a page that its address would open just as well."""
        address, item = deed.sent.address, deed.item
        is_fetch = item is not None and bool(item.link or (item.form and item.is_submit))
        is_page = bool(address and target) and not self._atlas.is_popup(target)
        return is_page and (is_fetch or address != self._address)

    def _is_in_first_sight(self, sent: ActionRecord) -> bool:
        place = self._atlas.place(sent.screen)
        is_as_mapped = place in self._screens and not self._conditions
        return is_as_mapped and sent.key in self._atlas.fixed_keys(place)

    def _way_to(self, target: str, deed: Deed) -> Way:
        way, item, steps = self._way, deed.item, deed.steps
        places = [stop.place for stop in way]
        is_tap = deed.sent.verb is Verb.TAP and not deed.is_submit
        if is_tap and target != places[-1] and self._atlas.are_namesakes(target, places[-1]):
            return (*way, Stop(target, steps, back_leaves_it=False))  # a page turns, as in a quiz
        if target in places:
            return way[: len(places) - places[::-1].index(target)]
        if item and (item.commits or item.is_late):  # it may need what was entered or unfolded
            entered = (d for d in deed.visit if d.way == way and d.sent.verb in _ENTERING)
            steps = (*(step for each in entered for step in each.steps), *steps)
        if self._atlas.is_popup(places[-1]) and len(way) > 1:  # it closes as it leads on
            way, steps = way[:-1], (*way[-1].steps, *steps)
        source, reached = self._screens.get(deed.sent.screen), self._screens.get(target)
        is_tab = (
            source and reached and source.activity == reached.activity and " › " in reached.name
        )
        is_stacked = deed.sent.verb in (Verb.TAP, Verb.LONG_TAP) and not (is_tab or deed.is_submit)
        return (*way, Stop(target, steps, is_stacked and not (reached and reached.back_strays)))

    def _follow(self, deed: Deed) -> None:
        if deed.sent.verb.changes_screens:
            self._conditions.add(deed.sent.verb)
            self._conditions -= {deed.sent.verb} if deed.sent.text == UNDO else set()
        left, depth = self._visits[-1], len(deed.way_after)
        self._visits = (
            [*self._visits[: depth - 1], _Visit()]
            if deed.leads_on
            else self._visits[: max(depth, 1)]
        )
        visit = self._visits[-1]
        is_answer = depth < len(deed.way) and self._atlas.is_popup(deed.way[-1].place)
        if deed.way_after == deed.way:
            visit.deeds = [
                d for d in visit.deeds if (d.sent.key, d.sent.verb) != (deed.sent.key, Verb.TYPE)
            ]
            visit.deeds.append(deed)
        elif is_answer and deed.sent.verb is not Verb.BACK:
            if deed.item and deed.item.kind == "option":  # only the last choice counts
                visit.deeds = [d for d in visit.deeds if d.sent.screen != deed.sent.screen]
            visit.deeds += [*left.deeds, deed]
        self._way, self._address = deed.way_after, deed.sent.address or self._address


def _in_form_of(item: Item | None, deeds: list[Deed]) -> tuple[Deed, ...]:
    """Leave out what was entered in a page's other forms."""
    if item is None or not item.form:
        return tuple(deeds)
    return tuple(deed for deed in deeds if deed.item is None or deed.item.form in (0, item.form))


def _scroll_to(step: DraftStep, direction: str) -> Iterator[DraftStep]:
    """Yield a step that brings another's target into sight, however long the list is by then."""
    target = step.written.get("on", {})
    if (
        direction
        and target
        and step.verb not in ("scroll", "if")
        and not {"point", "nth"} & {*target}
    ):
        written = {"do": "scroll_to", "on": target}
        written |= {} if direction == "down" else {"direction": direction}
        sentence = f'Scroll to "{Target.model_validate(target).name}"'
        yield DraftStep(written, sentence, step.screen, step.key, led_to=step.screen)
