"""Travels between places, although the app's data and settings have changed since mapping."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress

from tapwalk.explore.map.graph import BACK, LAUNCH, NOWHERE, OPEN
from tapwalk.explore.probes.controls import find, find_own_row, use
from tapwalk.explore.probes.filling import fill_for
from tapwalk.explore.probes.session import Script, Session, Skip
from tapwalk.explore.probes.survey import Form
from tapwalk.explore.work.atlas import Leg
from tapwalk.explore.work.planned_action import PlannedAction
from tapwalk.store.records import Item, Purpose
from tapwalk.ui.action import Action, Verb

UNREACHABLE = "its screen was not reached again on any known route"
_MOST_LEGS = 40
_MOST_WRONG_TURNS = 4
_MOST_FAILED_TRIPS = 2


def go_to(session: Session, place: str) -> Script[None]:
    """End the conditions, and travel to a place. Raises `Skip` if no route leads there."""
    yield from session.end_conditions()
    if session.is_web and session.faults_seen < session.position.faults:
        # Going back from an error page shows a stale copy, whose form may have been used up.
        session.faults_seen = session.position.faults
        if session.place == place and (address := session.analysis.snapshot.address):
            yield from session.open(address)
    if session.place != place and session.failed_trips[place, session.tour] < _MOST_FAILED_TRIPS:
        trip = _Trip(session, place)
        yield from trip.run()
        if session.place != place and trip.is_blocked_by_data and _may_clear(session):
            session.tour = None
            yield from session.restart(Purpose.ROUTE, Verb.CLEAR)
            yield from _Trip(session, place).run()
    if session.place != place:
        session.failed_trips[place, session.tour] += 1
        raise Skip(UNREACHABLE)


def open_form(session: Session, form: Form) -> Script[None]:
    """Show a form as it opens, without what was last typed into it."""
    was_open = form.place in session.trail
    yield from go_to(session, form.place)
    address = form.fields[0].address or session.state.graph.screens[form.place].address
    if was_open and address and not session.is_on_popup:
        yield from session.open(address)
    elif was_open and len(session.trail) > 1:
        yield from session.back()
    yield from go_to(session, form.place)
    yield from find(session, form.fields[0])
    if session.could_show_own_thing and not (address or session.has_sought_own_thing):
        session.has_sought_own_thing = True  # the way from the start passes its list
        yield from session.restart(Purpose.ROUTE)
        yield from open_form(session, form)


def go_to_listing(session: Session) -> Script[None]:
    """From the page of one thing, go to the list of such things, if there is one."""
    listing = session.survey.listing_of(session.analysis.snapshot.activity)
    if listing and not session.is_on_popup:
        with suppress(Skip):
            yield from go_to(session, listing)


def come_back(session: Session, place: str) -> Script[bool]:
    """Return to a place that lies beneath, by its tab or by BACK. Return whether it is showing."""
    survey = session.survey
    for _ in range(2):
        if session.place == place or place not in session.trail:
            break
        tabs = filter(survey.is_tab, survey.tried(session.place))
        tab = next((each for each in tabs if survey.target(each) == place), None)
        yield from use(session, tab, Purpose.ROUTE) if tab else session.back()
    return session.place == place


def use_controls(
    session: Session,
    place: str,
    items: Sequence[Item],
    prepare: Callable[[], Script[None]] | None = None,
) -> Script[None]:
    """Prepare a place, and use each control. If one closes the place, prepare it again."""
    earlier, waiting = list(session.needs), list(items)
    while True:
        yield from session.end_conditions()
        session.needs = list(earlier)
        yield from go_to(session, place)
        faults = session.position.faults
        if prepare:
            yield from prepare()
        if session.position.faults > faults and session.place != place:
            return  # the preparation itself has found a bug
        while waiting and (yield from _use_and_return(session, place, waiting.pop(0))):
            pass
        if not waiting:
            return


def _use_and_return(session: Session, place: str, item: Item) -> Script[bool]:
    """Use a control, and return whether the place is then showing as it was prepared."""
    prepared, faults, was_popup = list(session.needs), session.position.faults, session.is_on_popup
    yield from fill_for(session, item)
    was_sent = yield from use(session, item)
    if was_sent and item.is_switch and session.place == place:
        yield from use(session, item)  # put it back
    has_closed = was_sent and session.place != place and (was_popup or session.survey.closes(item))
    is_intact = not has_closed and session.position.faults == faults
    is_back = is_intact and (yield from come_back(session, place))
    session.needs = prepared
    return is_back


def _may_clear(session: Session) -> bool:
    """Clearing a browser would leave the data that its site keeps, and a set-up would be lost."""
    return session.device.may_clear and not (session.is_web or session.state.setups.flows)


class _Trip:
    """One attempt to reach a place. A leg that fails is shunned, and another route is sought.

    `is_blocked_by_data` says that a control was gone or crashed, as it did not when it was mapped.
    """

    def __init__(self, session: Session, goal: str) -> None:
        self._session = session
        self._atlas = session.state.atlas
        self._goal = goal
        self._shunned: set[Leg] = set()
        self._seen: set[object] = set()
        self.is_blocked_by_data = False

    def run(self) -> Script[None]:
        session, wrong_turns = self._session, 0
        for _ in range(_MOST_LEGS):
            leg = self._next_leg() if session.place != self._goal else None
            if leg is None or wrong_turns > _MOST_WRONG_TURNS:
                return
            faults = session.position.faults
            self._seen.add(session.content)
            was_sent = yield from self._take(leg)
            if not was_sent or session.position.faults > faults:
                self.is_blocked_by_data = True
            elif self._has_got_on(leg):
                continue
            self._shunned.add(leg)
            wrong_turns += was_sent

    def _next_leg(self) -> Leg | None:
        session, goal = self._session, self._goal
        if (due := session.analysis.due) and goal not in session.trail:
            login = Leg(session.place, due.element.key, goal)
            if session.state.logins.records[due.name].passes and login not in self._shunned:
                return login
        routes = self._atlas.routes(session.trail, self._shunned)
        leg = next((first for reached, first in routes if reached == goal), None)
        is_near = leg and leg.target == goal and leg.key != BACK
        direct = self._atlas.by_address(goal)
        return direct if direct and direct not in self._shunned and not is_near else leg

    def _take(self, leg: Leg) -> Script[bool]:
        session, due = self._session, self._session.analysis.due
        if leg.key == BACK:
            return (yield from session.back())
        if leg.key == LAUNCH:
            yield from session.restart(Purpose.ROUTE)
            return True
        if leg.source == NOWHERE:
            return (yield from session.open(leg.key.removeprefix(OPEN)))
        if due and leg.key == due.element.key:
            login = Action(Verb.FLOW, due.element.node)
            yield PlannedAction(login, Purpose.FLOW, due.name, leg.key)
            return True
        if stage := session.state.setups.stages.get(leg.key):
            is_allowed = session.state.setups.objection_to(leg.key) is None
            if is_allowed:
                yield PlannedAction(Action(Verb.FLOW), Purpose.FLOW, stage.setup, leg.key)
            return is_allowed
        item = session.survey.item(leg.source, leg.key) or self._atlas.item(leg.source, leg.key)
        return item is not None and (yield from self._use(item, leg))

    def _use(self, item: Item, leg: Leg) -> Script[bool]:
        session, needs = self._session, list(self._session.needs)
        if session.prefers_own_rows and item.series:
            yield from find_own_row(session, item.key)
        # A dialog that a form shows only sometimes is most likely its refusal of empty fields.
        if not (self._atlas.is_popup(leg.target) and self._atlas.varies(leg)):
            yield from fill_for(session, item)
        was_sent = yield from use(session, item, Purpose.ROUTE)
        session.needs = needs
        return was_sent

    def _has_got_on(self, leg: Leg) -> bool:
        session = self._session
        is_unmapped = session.place and session.place not in session.state.graph.screens
        if session.tour and is_unmapped and session.is_on_popup == self._atlas.is_popup(leg.target):
            session.renamed[session.place] = leg.target
        # The button that ends a quiz has to be used on each of its pages first.
        item = self._atlas.item(leg.source, leg.key)
        is_next_page = (
            item is not None
            and not (item.commits or self._atlas.is_popup(leg.target))
            and self._atlas.varies(leg)
            and self._atlas.are_namesakes(session.place, leg.source)
            and session.content not in self._seen
        )
        return session.place == leg.target or is_next_page
