"""Puts back the existing data that a run has changed, and sees that it is back."""

from __future__ import annotations

from contextlib import suppress
from itertools import groupby

from tapwalk.explore.probes.controls import find, scroll_until, use
from tapwalk.explore.probes.filling import choose
from tapwalk.explore.probes.session import Script, Session, Skip
from tapwalk.explore.probes.travel import go_to
from tapwalk.explore.work.data_log import Reading
from tapwalk.store.records import Change, Item, Purpose
from tapwalk.ui import forms, vocabulary
from tapwalk.ui.action import Verb
from tapwalk.ui.text import folded

_ACTIONS_FOR_A_THING = 12
_ACTIONS_FOR_A_VALUE = 2
COST_OF_ONE = _ACTIONS_FOR_A_THING + _ACTIONS_FOR_A_VALUE


def due(session: Session, *, choices_too: bool) -> list[Change]:
    """A switch or a choice that no form has saved may lead to more screens, so it waits."""
    return [
        change
        for change in session.state.data.owed(session.position.record.id)
        if choices_too or change.is_saved or change.key.startswith(Verb.TYPE)
    ]


def cost_of(changes: list[Change]) -> int:
    things = set(map(_thing_of, changes))
    return len(things) * _ACTIONS_FOR_A_THING + len(changes) * _ACTIONS_FOR_A_VALUE


def put_back_data(session: Session, *, choices_too: bool) -> Script[None]:
    session.prefers_own_rows, session.needs = False, []
    while changes := due(session, choices_too=choices_too):
        for _, group in groupby(sorted(changes, key=_thing_of), _thing_of):
            own = list(group)
            for change in own:
                session.state.data.update(change, tries=change.tries + 1)
            with suppress(Skip):
                yield from _restore(session, own)


def _restore(session: Session, changes: list[Change]) -> Script[None]:
    """Show the thing and give it its values. If that needs a submit, open it again to see."""
    yield from _open(session, changes[0], afresh=changes[0].tries > 0)
    needs_submit = False
    for change in changes:
        if (item := _item_of(session, change)) and (yield from find(session, item)):
            now = _reading_of(session, change)
            if now and now.form.values[change.key] != change.before:
                yield from _set(session, item, now, change)
            needs_submit |= now is not None and now.changes[change.key].is_saved
    survey = session.survey
    submits = [
        form.submit
        for form in survey.forms(session.place)
        if form.submit and any(part.key == change.key for part in form.parts for change in changes)
    ]
    saves = (item for item in survey.tried(session.place) if vocabulary.SAVE.find(item.label))
    if needs_submit:
        submit = next(iter([*submits, *saves]), None)
        if submit:
            yield from use(session, submit, Purpose.RESTORE)
        if not session.is_web and _reading_of(session, changes[0]):
            yield from session.back(Purpose.RESTORE)  # some forms save as they are left
        yield from _open(session, changes[0], afresh=True)
        for item in filter(None, (_item_of(session, change) for change in changes)):
            yield from find(session, item)


def _set(session: Session, item: Item, reading: Reading, change: Change) -> Script[None]:
    control = reading.form.controls[change.key]
    if forms.is_dropdown(control.node.short_class):
        yield from choose(session, item, folded(change.before), Purpose.RESTORE)
    elif control.verb is Verb.DRAG:
        yield from session.operate(control, Purpose.RESTORE, Verb.TYPE, change.before)
    else:
        text = change.before if control.verb is Verb.TYPE else None
        yield from session.operate(control, Purpose.RESTORE, text=text)


def _open(session: Session, change: Change, *, afresh: bool) -> Script[None]:
    """Show the very thing that was changed, and not another row of its list."""
    yield from session.end_conditions()
    atlas, place = session.state.atlas, session.state.atlas.place(change.screen)
    if not afresh and _reading_of(session, change):
        return
    screen = session.state.graph.screens.get(change.screen)
    if (address := change.address or (screen and screen.address)) and not atlas.is_popup(place):
        yield from session.open(address)
        if _reading_of(session, change) or session.place == place:
            return
    elif session.place == place:
        yield from session.restart(Purpose.ROUTE)
    ending = f" in {change.thing}"
    rows = session.state.checklist.select("led_to != '' and instr(key, ?)", ending)
    if row := next((each for each in rows if each.key.endswith(ending)), None):
        yield from go_to(session, atlas.place(row.screen))
        if own := (
            yield from scroll_until(session, lambda: session.analysis.candidates.get(row.key))
        ):
            yield from session.operate(own.element, Purpose.ROUTE)
    yield from go_to(session, place)


def _reading_of(session: Session, change: Change) -> Reading | None:
    """Return the change's form, if it is showing and the change has not been put back."""
    own = (each for each in session.readings if change.key in each.changes)
    return next((each for each in own if each.changes[change.key].id == change.id), None)


def _item_of(session: Session, change: Change) -> Item | None:
    return session.state.atlas.item(change.screen, change.key)


def _thing_of(change: Change) -> tuple[str, str]:
    return change.activity, change.thing
