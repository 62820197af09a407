"""Probes that take away the network or a permission, or change the theme, font or window."""

from __future__ import annotations

from functools import partial

from tapwalk.explore.probes.session import Script, Session, Skip
from tapwalk.explore.probes.survey import Survey
from tapwalk.explore.probes.travel import use_controls
from tapwalk.store.records import Item, Probe, Purpose
from tapwalk.ui.action import Action, Verb


def offline(session: Session, probe: Probe) -> Script[None]:
    items = scripted(session.survey, probe.screen)
    return use_controls(session, probe.screen, items, partial(session.disturb, Verb.OFFLINE))


def launch_offline(session: Session, probe: Probe) -> Script[None]:
    yield from session.end_conditions()
    yield from session.disturb(Verb.OFFLINE)
    yield from session.restart()


def revoke(session: Session, probe: Probe) -> Script[None]:
    def prepare() -> Script[None]:
        yield from session.end_conditions(all_of_them=True)
        yield from session.leave_and_return("revoke")

    return use_controls(session, probe.screen, session.survey.controls(probe.screen), prepare)


def appearance(session: Session, probe: Probe) -> Script[None]:
    """Show the screen, and open those beyond it, in dark mode and with a large font."""
    verbs = [v for v in (Verb.DARK_MODE, Verb.LARGE_FONT) if v in session.device.disturbances]

    def prepare() -> Script[None]:
        sent = 0
        for verb in verbs:
            sent += yield from session.send(Action(verb), purpose=Purpose.FILL)
        if not sent:
            raise Skip(session.refusal)

    return use_controls(session, probe.screen, openers(session.survey, probe.screen), prepare)


def narrow_window(session: Session, probe: Probe) -> Script[None]:
    items = scripted(session.survey, probe.screen)
    return use_controls(session, probe.screen, items, partial(session.disturb, Verb.NARROW_WINDOW))


def reload(session: Session, probe: Probe) -> Script[None]:
    """Reload the page, go back and forward again, and use its controls."""

    def prepare() -> Script[None]:
        yield from session.disturb(Verb.RELOAD)
        if len(session.trail) > 1 and session.place == probe.screen:
            yield from session.back(Purpose.FILL)
            yield from session.disturb(Verb.FORWARD)

    return use_controls(session, probe.screen, scripted(session.survey, probe.screen), prepare)


def scripted(survey: Survey, place: str) -> list[Item]:
    """Leave out a page's links, since what they fetch begins afresh, and its plain dropdowns."""
    controls = survey.controls(place)
    return [item for item in controls if not (item.link or item.kind.startswith("select"))]


def openers(survey: Survey, place: str) -> list[Item]:
    return list(filter(survey.opens, scripted(survey, place)))
