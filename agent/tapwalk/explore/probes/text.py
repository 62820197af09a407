"""Probes that submit a form with a slip in one field, and valid values in the others."""

from __future__ import annotations

from tapwalk.explore.probes.own_data import find_made, form_of, held_by, restore
from tapwalk.explore.probes.session import Script, Session, Skip
from tapwalk.explore.probes.survey import Form
from tapwalk.explore.work.input_values import is_numeric, is_prose, value_for
from tapwalk.store.records import Item, Probe, Purpose
from tapwalk.ui import slips
from tapwalk.ui.node import Node


def slips_in_field(session: Session, probe: Probe) -> Script[None]:
    form = form_of(session, probe)
    field = next(item for item in form.fields if item.key == probe.key)
    session.prefers_own_rows = True
    yield from session.go_to(form.place)
    held = held_by(session, form)
    if (element := (yield from session.find(field))) is None:
        raise Skip(f'"{field.label}" was not there')
    texts = _slips_for(session, element.node)
    if field is form.fields[0] and form.submit and not held:
        texts += [session.unique_value(element.node)] * 2  # a value that was submitted before
    sent = 0
    for number, text in enumerate(texts):
        yield from session.go_to(form.place)  # what the last slip saved may break the way there
        if text != texts[number - 1]:
            session.needs = []
        sent += yield from _submit(session, form, field, text)
    if not sent:
        raise Skip(session.refusal)
    if held:
        yield from session.go_to(form.place)
        yield from restore(session, form, held)


def _slips_for(session: Session, field: Node) -> list[str]:
    usual = value_for(field, session.analysis, session.state.settings, session.state.extensions)
    if is_numeric(field, usual):
        return [slip.text for slip in slips.OF_NUMBERS]
    # A field whose purpose is not known may be for a number.
    chosen = (
        slips.OF_WORDS if is_prose(field, usual) else (*slips.OF_WORDS, slips.ZERO, slips.NEGATIVE)
    )
    return [slip.text for slip in chosen]


def _submit(session: Session, form: Form, field: Item, text: str) -> Script[bool]:
    """Submit the form with this text, and open what it makes. Return whether it took the text."""
    yield from session.fill(form, but=field.key)
    element = yield from session.find(field)
    if element is None or not (yield from session.operate(element, Purpose.FILL, text=text)):
        return False
    # A flow fails if a field drops what is typed, so type again what one with a limit has kept.
    kept = session.analysis.candidates.get(field.key)
    if kept and text.startswith(part := kept.element.node.content) and 0 < len(part) < len(text):
        session.needs.pop()
        yield from session.operate(kept.element, Purpose.FILL, text=part)
    if form.submit and session.place == form.place:
        yield from session.use(form.submit, Purpose.FILL)
        if row := (yield from find_made(session)):
            yield from session.operate(row)
    return True
