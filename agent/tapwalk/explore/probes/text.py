"""Probes that submit a form with a slip or a choice in one control, and the others valid."""

from __future__ import annotations

from tapwalk.explore.probes.controls import control_of, find, find_made, use
from tapwalk.explore.probes.filling import choose, fill, form_of, is_filled
from tapwalk.explore.probes.session import Script, Session, Skip
from tapwalk.explore.probes.survey import Form
from tapwalk.explore.probes.travel import go_to, go_to_listing, open_form
from tapwalk.explore.work.input_values import is_numeric, is_prose
from tapwalk.store.reasons import NOT_OWN
from tapwalk.store.records import Item, Probe, Purpose
from tapwalk.ui import slips
from tapwalk.ui.node import Node

_MOST_OPTIONS = 10


def slips_in_field(session: Session, probe: Probe) -> Script[None]:
    form, field = form_of(session, probe), control_of(session, probe)
    session.prefers_own_rows = True
    yield from open_form(session, form)
    is_edit = is_filled(session, form)
    if (element := (yield from find(session, field))) is None:
        raise Skip(session.refusal)
    is_name, valid = field == form.fields[0], session.unique_value(element.node)
    if not session.may_change(field.key):
        raise Skip(NOT_OWN)
    texts = _slips_for(session, element.node)
    if form.submit and is_edit:
        texts += [valid]  # it must be there when the form is opened again
    elif form.submit and is_name:
        texts += [valid, valid]  # the second is a value that was submitted before
    sent = 0
    for number, text in enumerate(texts):
        yield from go_to(session, form.place)
        if text != texts[number - 1]:
            session.needs = []
        yield from fill(session, form, but=field.key)
        if (yield from _type(session, field, text)):
            sent += 1
            yield from _submit(session, form, and_list_it=is_name and text in slips.SHOWN)
    if not sent:
        raise Skip(session.refusal)
    if is_edit:
        yield from open_form(session, form)


def each_option(session: Session, probe: Probe) -> Script[None]:
    """Submit a form with each option of a dropdown. Mapping only chooses them."""
    form, dropdown = form_of(session, probe), control_of(session, probe)
    session.prefers_own_rows = True
    yield from open_form(session, form)
    if not (yield from find(session, dropdown)):
        raise Skip(session.refusal)
    if not session.may_change(dropdown.key):
        raise Skip(NOT_OWN)
    for number in range(_MOST_OPTIONS):
        yield from open_form(session, form)
        session.needs = []
        yield from fill(session, form)
        if not (yield from choose(session, dropdown, number)):
            break
        yield from _submit(session, form, and_list_it=False)


def _slips_for(session: Session, field: Node) -> list[str]:
    usual = session.usual_value(field)
    if is_numeric(field, usual):
        return [slip.text for slip in slips.OF_NUMBERS]
    texts = [slip.text for slip in slips.OF_WORDS]
    # A field whose purpose is not known may be for a number.
    return texts if is_prose(field, usual) else [*texts, slips.ZERO.text, slips.NEGATIVE.text, "2"]


def _type(session: Session, field: Item, text: str) -> Script[bool]:
    element = yield from find(session, field)
    if element is None or not (yield from session.operate(element, Purpose.FILL, text=text)):
        return False
    # A flow fails if a field drops what is typed, so type again what one with a limit has kept.
    kept = session.analysis.candidates.get(field.key)
    if kept and text.startswith(part := kept.element.node.content) and 0 < len(part) < len(text):
        session.needs.pop()
        yield from session.operate(kept.element, Purpose.FILL, text=part)
    return True


def _submit(session: Session, form: Form, *, and_list_it: bool) -> Script[None]:
    """Submit the form, and open what it has made or else, if asked, the list that shows it."""
    if form.submit is None or session.place != form.place:
        return
    yield from use(session, form.submit, Purpose.FILL)
    if row := (yield from find_made(session)):
        yield from session.operate(row)
    elif and_list_it:
        yield from go_to_listing(session)
