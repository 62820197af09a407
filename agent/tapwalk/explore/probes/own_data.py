"""Probes that make things, and then open, edit and list what they made."""

from __future__ import annotations

from tapwalk.explore.probes.session import Script, Session, Skip
from tapwalk.explore.probes.survey import Form, is_switch
from tapwalk.explore.work.atlas import kind_of_row
from tapwalk.store.records import Probe, Purpose
from tapwalk.ui.action import Verb
from tapwalk.ui.element import Element

_SEVERAL = 3
_REPEATS = 5


def make(session: Session, probe: Probe) -> Script[None]:
    """Submit a form several times, and use the list that shows the results.

    If it makes nothing, it may edit something. It is then opened again, before and after a restart,
    and what it held is put back.
    """
    form = form_of(session, probe)
    assert form.submit is not None
    session.prefers_own_rows = True
    yield from session.go_to(form.place)
    session.position.return_to_map()
    held = held_by(session, form)
    made = None
    for _ in range(1 if held else _SEVERAL):
        yield from session.go_to(form.place)
        yield from session.fill(form, afresh=True)
        if not (yield from session.use(form.submit, Purpose.FILL)):
            raise Skip(session.refusal)
        if (made := (yield from find_made(session))) is None:
            break
    if made and not held:
        listing = session.place
        yield from session.restart()
        yield from session.go_to(listing)
        yield from session.use_controls(listing, session.survey.controls(listing), nothing)
        return
    if session.place == form.place:
        yield from session.back()
    yield from session.go_to(form.place)
    yield from session.restart()
    yield from session.go_to(form.place)
    yield from restore(session, form, held)


def use_own_thing(session: Session, probe: Probe) -> Script[None]:
    """Use the controls of a screen that a row leads to, by way of a row that the run has made."""
    survey, listing = session.survey, probe.value
    session.prefers_own_rows = True
    yield from session.go_to(listing)
    if not (yield from session.scroll_until(lambda: session.own_row(kind_of_row(probe.key)))):
        raise Skip("the run has made nothing that leads there")
    session.position.return_to_map()
    yield from session.use_controls(probe.screen, survey.controls(probe.screen), nothing)


def repeat(session: Session, probe: Probe) -> Script[None]:
    """Use a control that changes its screen several times, as one that adds or counts."""
    item = session.survey.item(probe.screen, probe.key)
    assert item is not None and not is_switch(item)
    yield from session.go_to(probe.screen)
    session.position.return_to_map()
    yield from session.fill_for(item)
    for _ in range(_REPEATS):
        if session.place != probe.screen or not (yield from session.use(item, Purpose.FILL)):
            break


def nothing() -> Script[None]:
    yield from ()


def form_of(session: Session, probe: Probe) -> Form:
    """Return the form that has the probe's control, as a field or as its submit."""
    for form in session.survey.forms(probe.screen):
        if probe.key in (item.key for item in (*form.fields, form.submit) if item):
            return form
    raise Skip("its form is no longer on the checklist")


def held_by(session: Session, form: Form) -> dict[str, str]:
    """Return what the fields hold, by key, if the first is filled and so the form edits a thing."""
    showing = (session.analysis.candidates.get(field.key) for field in form.fields)
    held = {each.element.key: each.element.node.content for each in showing if each}
    return held if next(iter(held.values()), "") else {}


def restore(session: Session, form: Form, held: dict[str, str]) -> Script[None]:
    """Save again what an edit form held. The form must be showing."""
    if (yield from retype(session, form, held)) and form.submit:
        yield from session.use(form.submit)


def retype(session: Session, form: Form, held: dict[str, str]) -> Script[bool]:
    """Type what the fields held into those that have changed. Return whether any had."""
    has_changed = False
    for field in form.fields:
        element = (yield from session.find(field)) if field.key in held else None
        if element and element.node.content != held[field.key]:
            has_changed |= yield from session.operate(element, text=held[field.key])
    return has_changed


def find_made(session: Session) -> Script[Element | None]:
    """After a submit, bring a row that has not been seen before into sight, and return it."""

    def new_row() -> Element | None:
        taps = (row for row in session.rows() if row.verb is Verb.TAP)
        return next((row for row in taps if row.key not in seen and session.is_made(row)), None)

    seen = set(session.seen_rows)
    if session.analysis.snapshot.is_popup:
        return None
    return (yield from session.scroll_until(new_row)) if session.rows() else None
