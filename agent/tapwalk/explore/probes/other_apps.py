"""Probes that answer a picker with a sample. The samples then stay for the rest of the run."""

from __future__ import annotations

from tapwalk.explore.probes.session import Script, Session, Skip
from tapwalk.explore.probes.survey import is_submit
from tapwalk.store.records import Probe, Purpose
from tapwalk.ui.action import Action, Verb


def pick(session: Session, probe: Probe) -> Script[None]:
    """Use a control that leads to another app, and then the screen's other controls.

    The recovery taps a sample if that app offers one, and otherwise cancels it.
    """
    survey, place = session.survey, probe.screen
    picker = survey.item(place, probe.key)
    assert picker is not None
    yield from bring_samples(session)
    yield from session.go_to(place)
    session.position.return_to_map()
    picks = session.position.picks
    if not (yield from session.use(picker, Purpose.FILL)):
        raise Skip(session.refusal)
    if session.position.picks == picks and not session.is_web:
        return
    others = [
        i for i in survey.controls(place) if is_submit(i) or not (survey.opens(i) or i == picker)
    ]
    for item in others:
        if not (yield from session.come_back(place)):
            break
        yield from session.fill_for(item)
        yield from session.use(item)


def bring_samples(session: Session) -> Script[None]:
    if Verb.SAMPLE_FILES not in session.device.conditions:
        yield from session.send(Action(Verb.SAMPLE_FILES))
