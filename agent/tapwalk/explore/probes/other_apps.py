"""Probes that answer a picker with a sample. The samples then stay for the rest of the run."""

from __future__ import annotations

from tapwalk.explore.probes.controls import control_of, must_use, use
from tapwalk.explore.probes.filling import fill_for
from tapwalk.explore.probes.session import Script, Session
from tapwalk.explore.probes.travel import come_back, go_to
from tapwalk.store.records import Probe
from tapwalk.ui.action import Action, Verb


def pick(session: Session, probe: Probe) -> Script[None]:
    """Use a control that leads to another app, and then the screen's other controls.

    The recovery taps a sample if that app offers one, and otherwise cancels it.
    """
    survey, place, picker = session.survey, probe.screen, control_of(session, probe)
    yield from bring_samples(session)
    yield from go_to(session, place)
    session.position.return_to_map()
    picks = session.position.picks
    yield from must_use(session, picker)
    if session.position.picks == picks and not session.is_web:
        return
    for item in survey.controls(place):
        if item == picker or item.form != picker.form or survey.opens(item):
            continue
        if not (yield from come_back(session, place)):
            break
        yield from fill_for(session, item)
        yield from use(session, item)


def bring_samples(session: Session) -> Script[None]:
    if Verb.SAMPLE_FILES not in session.device.conditions:
        yield from session.send(Action(Verb.SAMPLE_FILES))
