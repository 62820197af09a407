"""Probes that re-create a screen or its process, and then use its controls."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from tapwalk.explore.probes.controls import must_use, use
from tapwalk.explore.probes.filling import fill, fill_for
from tapwalk.explore.probes.restoring import put_back_data
from tapwalk.explore.probes.session import Script, Session
from tapwalk.explore.probes.survey import Survey
from tapwalk.explore.probes.travel import come_back, go_to, open_form, use_controls
from tapwalk.store.records import Item, Probe, Purpose
from tapwalk.ui.action import Verb

_Disturbance = Callable[[], Script[None]]
_MOST_AFTER_A_CHANGE = 6


def rotate(session: Session, probe: Probe) -> Script[None]:
    """Go Home and return, and then rotate. In the other order a launcher may undo the rotation."""

    def there_and_back() -> Script[None]:
        """What is out of sight in landscape can be compared only when the display is back."""
        yield from session.leave_and_return("background")
        if session.analysis.snapshot.in_app:
            yield from session.disturb(Verb.ROTATE)
            yield from session.end_conditions(Purpose.FILL)

    def turn() -> Script[None]:
        yield from session.leave_and_return("background")
        if session.place == probe.screen:
            yield from session.disturb(Verb.ROTATE)

    return _disturbed(session, probe, there_and_back, turn)


def kill(session: Session, probe: Probe) -> Script[None]:
    disturb = partial(session.leave_and_return, "kill")
    return _disturbed(session, probe, disturb, disturb)


def _disturbed(
    session: Session, probe: Probe, when_filled: _Disturbance, before_use: _Disturbance
) -> Script[None]:
    """Disturb a screen with its fields filled, or after the probe's control, and then use it."""
    survey, place = session.survey, probe.screen
    if changer := survey.item(place, probe.key):
        yield from _after_a_change(session, changer, place, when_filled)
        return
    forms = list(survey.forms(place))
    if forms:
        session.prefers_own_rows = True
        yield from open_form(session, forms[0])
        for form in forms:
            yield from fill(session, form, afresh=True)
        yield from when_filled()
        yield from put_back_data(session, choices_too=False)

    def prepare() -> Script[None]:
        for form in forms:
            yield from fill(session, form)
        yield from before_use()

    yield from use_controls(session, place, list(_worth_using(survey, place)), prepare)


def _after_a_change(
    session: Session, changer: Item, place: str, disturb: _Disturbance
) -> Script[None]:
    survey = session.survey
    yield from go_to(session, place)
    known = set(session.analysis.candidates)
    yield from must_use(session, changer)
    if (options := survey.options(changer)) and session.place != place:
        yield from use(session, options[-1], Purpose.FILL)
    changed, faults = session.place, session.position.faults
    yield from disturb()
    # The controls that came with the change are the likeliest to depend on it.
    items = [item for item in survey.controls(changed) if not item.is_switch or item == changer]
    likeliest = sorted(items, key=lambda item: (item.key in known, not item.is_submit))
    for item in sorted(likeliest[:_MOST_AFTER_A_CHANGE], key=survey.closes):
        if session.position.faults > faults or not (yield from come_back(session, changed)):
            break
        yield from fill_for(session, item)
        yield from use(session, item)


def _worth_using(survey: Survey, place: str) -> Iterator[Item]:
    """One switch stands for them all, and so does one option of a choice."""
    options = {option for setting in survey.choices for option in setting if option != setting[0]}
    switches = [item for item in survey.controls(place) if item.is_switch]
    return (i for i in survey.controls(place) if i not in options and i not in switches[1:])
