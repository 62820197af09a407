"""Probes that press BACK while a screen is loading, and that tap twice."""

from __future__ import annotations

from functools import partial

from tapwalk.drive.analysis import Candidate
from tapwalk.explore.probes.controls import (
    control_of,
    find,
    find_made,
    must_use,
    show_row_after,
    use,
)
from tapwalk.explore.probes.filling import fill
from tapwalk.explore.probes.own_data import turn_pages
from tapwalk.explore.probes.session import Script, Session, Skip
from tapwalk.explore.probes.survey import Survey
from tapwalk.explore.probes.travel import go_to, go_to_listing
from tapwalk.store.reasons import EXISTING_DATA, GUARDED
from tapwalk.store.records import Dump, Item, Probe, Purpose
from tapwalk.ui import codec, forms
from tapwalk.ui.action import Verb
from tapwalk.ui.geometry import Point
from tapwalk.ui.touch import Surface


def may_load(survey: Survey, item: Item) -> bool:
    """Whether a control may start something that takes a while."""
    is_on_page = not survey.state.atlas.is_popup(item.screen)
    acts_in_place = _is_button(item) and is_on_page and not survey.opens(item)
    return _is_plain_tap(item) and (item.is_submit or acts_in_place or _opens_page(survey, item))


def may_act_twice(survey: Survey, item: Item) -> bool:
    """Whether a control submits, opens or starts something, which it should do only once."""
    moves_on = survey.closes(item) or survey.turns_page(item)
    is_row = bool(item.series) and _opens_page(survey, item)
    acts = may_load(survey, item) and (item.is_submit or is_row or _is_button(item))
    return acts or (_is_plain_tap(item) and _is_button(item) and moves_on)


def back_at_once(session: Session, probe: Probe) -> Script[None]:
    """Tap and go back at once. Then tap again, since the loading may have been left half done."""
    item = yield from _ready(session, probe)
    yield from must_use(session, item, Verb.TAP_AND_BACK)
    if session.place == probe.screen and session.survey.opens(item):
        yield from use(session, item)


def double_tap(session: Session, probe: Probe) -> Script[None]:
    item = yield from _ready(session, probe)
    if session.survey.turns_page(item):
        yield from turn_pages(session, item, partial(_tap_twice, session))
        return
    yield from _tap_twice(session, item)
    if item.is_submit:
        if not (made := (yield from find_made(session))):
            yield from go_to_listing(session)
        elif not session.is_web:
            yield from show_row_after(session, made)  # a second copy would be there
    elif session.survey.opens(item):
        for _ in range(2):  # a second BACK is needed if the screen has opened twice
            if session.place != probe.screen:
                yield from session.back(Purpose.FILL)


def _ready(session: Session, probe: Probe) -> Script[Item]:
    item = control_of(session, probe)
    session.prefers_own_rows = item.is_submit
    yield from go_to(session, probe.screen)
    for form in session.survey.forms(probe.screen):
        if form.submit == item:
            yield from fill(session, form, afresh=not session.is_web)
    return item


def _tap_twice(session: Session, item: Item) -> Script[None]:
    if (element := (yield from find(session, item))) is None:
        raise Skip(session.refusal)
    point = Surface(session.analysis.snapshot).point_on(element.node)
    if point and not session.is_web:  # a browser gives the second tap only to the same control
        _require_safe_landing(session, item, point)
    if not (yield from session.operate(element, Purpose.FILL, Verb.DOUBLE_TAP)):
        raise Skip(session.refusal)


def _require_safe_landing(session: Session, item: Item, point: Point) -> None:
    """The second tap lands on whatever the first has opened, so the guard must pass that too."""
    state, atlas = session.state, session.state.atlas
    edges = atlas.edges(item.screen, item.key)
    if any(edge.via for edge in edges):
        raise Skip("its second tap could land outside the app")
    places = {atlas.place(state.graph.screen_of(edge.target)) for edge in edges if edge.target}
    for screen in (screen for place in places for screen in atlas.screens_of(place)):
        dumps = list(state.store.select(Dump, "screen = ?", screen))
        if not dumps:
            raise Skip("nothing is known of where its second tap would land")
        device = session.position.record.id
        analyses = (state.analyse(codec.unpack(dump.packed), device) for dump in dumps)
        for candidate in (each for analysis in analyses for each in analysis.candidates.values()):
            if not _may_be_at(candidate, point):
                continue
            if (reason := candidate.obstacle or "").startswith(GUARDED):
                raise Skip(f"{GUARDED}its second tap could land on {reason.removeprefix(GUARDED)}")
            is_unseen = atlas.place(screen) not in session.trail[-2:]
            if state.data.is_protecting and is_unseen and forms.flips(candidate.element.node):
                raise Skip(f"{EXISTING_DATA}: its second tap could flip a switch unseen")
    if any(setting.place in places for setting in session.settings):
        session.note_changing_settings()


def _may_be_at(candidate: Candidate, point: Point) -> bool:
    """A row of data can be at any height by now."""
    element, box = candidate.element, candidate.element.node.bounds
    is_in_column = bool(element.series) and box.left <= point.x < box.right
    return element.verb is Verb.TAP and (box.contains(point) or is_in_column)


def _is_plain_tap(item: Item) -> bool:
    return item.verb is Verb.TAP and not (item.is_switch or item.link or item.is_by_sight)


def _is_button(item: Item) -> bool:
    return item.kind.lower().endswith(("button", "submit"))


def _opens_page(survey: Survey, item: Item) -> bool:
    is_popup = survey.state.atlas.is_popup(item.led_to)
    return survey.opens(item) and not (is_popup or survey.is_tab(item))
