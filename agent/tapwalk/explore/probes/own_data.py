"""Probes that make things, and then open, edit and list what they made."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from tapwalk.explore.probes.controls import control_of, find_made, find_own_row, must_use, use
from tapwalk.explore.probes.filling import choose, fill, fill_for, form_of, is_filled
from tapwalk.explore.probes.session import Script, Session, Skip
from tapwalk.explore.probes.survey import Form
from tapwalk.explore.probes.travel import go_to, open_form, use_controls
from tapwalk.store.reasons import NOT_OWN
from tapwalk.store.records import Item, Probe, Purpose

_SEVERAL = 3
_REPEATS = 5
_MOST_PAGES = 24


def make(session: Session, probe: Probe) -> Script[None]:
    """Submit a form several times, and use the list that shows the results.

    If it makes nothing, it may edit something. It is then opened again, before and after a restart.
    """
    form = form_of(session, probe)
    session.prefers_own_rows = True
    yield from open_form(session, form)
    session.position.return_to_map()
    if not any(session.may_change(field.key) for field in form.fields):
        raise Skip(NOT_OWN)
    is_edit = is_filled(session, form)
    has_made = yield from _submit_several(session, form, 1 if is_edit else _SEVERAL)
    if not (is_edit or has_made) and _is_refused(session, form):
        session.picky_forms.add(form.name)
        yield from open_form(session, form)
        has_made = yield from _submit_several(session, form, _SEVERAL)
        if _is_refused(session, form):
            session.picky_forms.remove(form.name)
    if has_made and not is_edit:
        listing = session.place
        yield from session.restart()
        yield from use_controls(session, listing, session.survey.controls(listing))
        return
    yield from open_form(session, form)
    yield from session.restart()
    yield from open_form(session, form)


def use_own_thing(session: Session, probe: Probe) -> Script[None]:
    """Use the controls of a screen that a row leads to, by way of a row that the run has made."""
    session.prefers_own_rows = True
    yield from go_to(session, probe.value)
    if not (yield from find_own_row(session, probe.key)):
        raise Skip("the run has made nothing that leads there")
    session.position.return_to_map()
    yield from use_controls(session, probe.screen, session.survey.controls(probe.screen))


def repeat(session: Session, probe: Probe) -> Script[None]:
    """Use a control that changes its screen several times, as one that adds or counts."""
    item = control_of(session, probe)
    yield from go_to(session, probe.screen)
    session.position.return_to_map()
    if session.survey.turns_page(item):
        yield from turn_pages(session, item)
        return
    yield from fill_for(session, item)
    for _ in range(_REPEATS):
        if session.place != probe.screen or not (yield from use(session, item, Purpose.FILL)):
            break


def turn_pages(
    session: Session, first: Item, press: Callable[[Item], Script[None]] | None = None
) -> Script[None]:
    """Go on through a quiz or the like, until it ends or shows the same page again."""
    survey, seen = session.survey, {session.content}
    press = press or partial(must_use, session)
    yield from press(first)
    while session.content not in seen and len(seen) < _MOST_PAGES:
        seen.add(session.content)
        showing = (i for i in survey.tried(session.place) if i.key in session.analysis.candidates)
        if (onward := next(filter(survey.turns_page, showing), None)) is None:
            return
        yield from press(onward)


def _is_refused(session: Session, form: Form) -> bool:
    """Whether a form that was just submitted is still there, with its first field filled."""
    is_there = form.submit is not None and form.submit.key in session.analysis.candidates
    is_under_dialog = session.is_on_popup and session.place != form.place
    return is_under_dialog or (is_there and is_filled(session, form))


def _submit_several(session: Session, form: Form, count: int) -> Script[bool]:
    """Submit a form with other values each time, and return whether that made new rows."""
    assert form.submit is not None
    for number in range(1, count + 1):
        yield from go_to(session, form.place)
        yield from fill(session, form, afresh=True)
        for dropdown in form.dropdowns if count > 1 else ():
            yield from choose(session, dropdown, min(number, 2))
        for box in form.tick_boxes if number > 1 else ():
            yield from use(session, box, Purpose.FILL)
        yield from must_use(session, form.submit)
        if not (yield from find_made(session)):
            return False
    return True
