"""Probes that press BACK while a screen is loading, and that tap twice."""

from __future__ import annotations

from tapwalk.explore.probes.own_data import find_made
from tapwalk.explore.probes.session import Script, Session, Skip
from tapwalk.explore.probes.survey import is_submit
from tapwalk.store.reasons import GUARDED
from tapwalk.store.records import Dump, Item, Probe, Purpose
from tapwalk.ui import codec
from tapwalk.ui.action import Verb
from tapwalk.ui.element import Element
from tapwalk.ui.touch import Surface


def back_at_once(session: Session, probe: Probe) -> Script[None]:
    """Tap and go back at once. Then tap again, since the loading may have been left half done."""
    item = yield from _ready(session, probe)
    if not (yield from session.use(item, Purpose.FILL, Verb.TAP_AND_BACK)):
        raise Skip(session.refusal)
    if session.place == probe.screen and session.survey.opens(item):
        yield from session.use(item)


def double_tap(session: Session, probe: Probe) -> Script[None]:
    item = yield from _ready(session, probe)
    if (element := (yield from session.find(item))) is None:
        raise Skip(f'"{item.label}" was not there')
    _require_safe_landing(session, item, element)
    if not (yield from session.operate(element, Purpose.FILL, Verb.DOUBLE_TAP)):
        raise Skip(session.refusal)
    if is_submit(item):
        yield from find_made(session)
    elif session.survey.opens(item):
        for _ in range(2):  # a second BACK is needed if the screen has opened twice
            if session.place != probe.screen:
                yield from session.back(Purpose.FILL)


def _ready(session: Session, probe: Probe) -> Script[Item]:
    item = session.survey.item(probe.screen, probe.key)
    if item is None:
        raise Skip("its control is no longer on the checklist")
    session.prefers_own_rows = is_submit(item)
    yield from session.go_to(probe.screen)
    for form in session.survey.forms(probe.screen):
        if form.submit == item:
            yield from session.fill(form, afresh=True)
    return item


def _require_safe_landing(session: Session, item: Item, element: Element) -> None:
    """The second tap lands on whatever the first has opened, so the guard must pass that too.

    A browser gives it only to the same control.
    """
    state, point = session.state, Surface(session.analysis.snapshot).point_on(element.node)
    if session.is_web or point is None:
        return
    graph = state.graph
    edges = [
        e
        for view in graph.sources(item.screen).get(item.key, ())
        for e in graph.edges(view, item.key)
    ]
    if any(edge.via for edge in edges):
        raise Skip("its second tap could land outside the app")
    places = {state.atlas.place(graph.screen_of(edge.target)) for edge in edges if edge.target}
    for screen in (screen for place in places for screen in state.atlas.screens_of(place)):
        dumps = list(state.store.select(Dump, "screen = ?", screen))
        if not dumps:
            raise Skip("nothing is known of where its second tap would land")
        for dump in dumps:
            for candidate in state.analyse(codec.unpack(dump.packed)).candidates.values():
                box, objection = candidate.element.node.bounds, candidate.decision.objection
                # A row of data can be at any height by now.
                is_under = box.contains(point) or (
                    candidate.element.series and box.left <= point.x < box.right
                )
                if objection and is_under and candidate.element.verb is Verb.TAP:
                    raise Skip(f"{GUARDED}its second tap could land on {objection}")
    if any(setting.place in places for setting in session.survey.settings):
        session.note_changing_settings()
