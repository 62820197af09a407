"""Fills forms with valid values, and makes their choices."""

from __future__ import annotations

from tapwalk.explore.probes.controls import find, use
from tapwalk.explore.probes.session import Script, Session, Skip
from tapwalk.explore.probes.survey import Form
from tapwalk.explore.work.input_values import is_prose, needs_filling
from tapwalk.explore.work.shown_forms import has_words, value_of
from tapwalk.store.records import Item, Probe, Purpose
from tapwalk.ui import forms
from tapwalk.ui.action import Verb
from tapwalk.ui.text import folded


def form_of(session: Session, probe: Probe) -> Form:
    """Return the form that has the probe's control."""
    for form in session.survey.forms(probe.screen):
        if probe.key in (item.key for item in form.parts):
            return form
    raise Skip("its form is no longer on the checklist")


def fill(session: Session, form: Form, *, but: str = "", afresh: bool = False) -> Script[None]:
    """Give the empty fields, or with `afresh` all of them, valid and unique values.

    A form that opens with a thing's name in it is valid as it stands, and is left so.
    """
    first, is_picky = (yield from find(session, form.fields[0])), form.name in session.picky_forms
    if first and has_words(first.node.content) and not afresh:
        return
    for field in form.fields:
        if field.key == but or session.place != form.place:
            continue
        element = yield from find(session, field)
        if element is None or not session.may_change(field.key):
            continue
        node, usual = element.node, session.usual_value(element.node)
        is_guess = field != form.fields[0] and not is_prose(node, usual)
        if (afresh or needs_filling(node, usual)) and not (is_guess and is_picky):
            yield from session.operate(element, Purpose.FILL, text=session.unique_value(node))
    for dropdown in form.dropdowns:
        if (
            (chosen := chosen_in(session, dropdown)) is not None
            and forms.is_blank(chosen)
            and session.may_change(dropdown.key)
        ):
            yield from choose(session, dropdown, 0)
    for picker in form.pickers:
        if forms.is_upload(picker.kind) or Verb.SAMPLE_FILES in session.device.conditions:
            yield from use(session, picker, Purpose.FILL)


def fill_for(session: Session, item: Item) -> Script[None]:
    """Fill the form, if any, that a control may submit."""
    for form in session.survey.forms(session.place) if item.is_submit else ():
        if form.submit == item or form.fields[0].form == item.form:
            yield from fill(session, form)


def choose(
    session: Session, dropdown: Item, wanted: int | str, purpose: Purpose = Purpose.FILL
) -> Script[bool]:
    """Choose an option by its label, or by its place among those that are no placeholder.

    Return whether there was such a one.
    """
    place = session.place
    if not (yield from use(session, dropdown, purpose)) or session.place == place:
        return False
    options = [e for e in session.usable if e.verb is Verb.TAP and not forms.is_leaving(e.node)]
    if isinstance(wanted, str):
        fitting = (each for each in options if folded(each.node.label) == wanted)
    else:
        fitting = (each for each in [e for e in options if not forms.is_placeholder(e)][wanted:])
    if (option := next(fitting, None)) and (yield from session.operate(option, purpose)):
        return True
    yield from session.back(purpose)
    return False


def chosen_in(session: Session, dropdown: Item) -> str | None:
    """Return what a dropdown shows, or None if it is out of sight."""
    if (showing := session.analysis.candidates.get(dropdown.key)) is None:
        return None
    return folded(value_of(showing.element.node))


def is_filled(session: Session, form: Form) -> bool:
    """Whether the first field is filled. If so as the form opens, it edits a thing."""
    showing = (session.analysis.candidates.get(field.key) for field in form.fields)
    return next((bool(each.element.node.content) for each in showing if each), False)
