"""Probes that take away the network or a permission, or change the theme, the font or the window."""

from __future__ import annotations

from tapwalk.explore.probes.session import Script, Session, Skip
from tapwalk.store.records import Item, Probe, Purpose
from tapwalk.ui.action import Verb


def offline(session: Session, probe: Probe) -> Script[None]:
    place = probe.screen
    return session.use_controls(
        place, scripted(session.survey.controls(place)), lambda: session.disturb(Verb.OFFLINE)
    )


def launch_offline(session: Session, probe: Probe) -> Script[None]:
    yield from session.end_conditions()
    yield from session.disturb(Verb.OFFLINE)
    yield from session.restart()


def revoke(session: Session, probe: Probe) -> Script[None]:
    survey, place = session.survey, probe.screen

    def prepare() -> Script[None]:
        yield from session.end_conditions(all_of_them=True)
        yield from session.leave_and_return("revoke")

    return session.use_controls(place, survey.controls(place), prepare)


def appearance(session: Session, probe: Probe) -> Script[None]:
    """Show the screen in dark mode and with a large font, as far as the device has them."""
    yield from session.go_to(probe.screen)
    verbs = [v for v in (Verb.DARK_MODE, Verb.LARGE_FONT) if v in session.device.disturbances]
    refusals = []
    for verb in verbs:
        try:
            yield from session.disturb(verb)
        except Skip as refusal:
            refusals.append(refusal)
    if len(refusals) == len(verbs):
        raise refusals[0]


def narrow_window(session: Session, probe: Probe) -> Script[None]:
    items = scripted(session.survey.controls(probe.screen))
    return session.use_controls(probe.screen, items, lambda: session.disturb(Verb.NARROW_WINDOW))


def reload(session: Session, probe: Probe) -> Script[None]:
    """Reload the page, go back and forward again, and use its controls."""

    def prepare() -> Script[None]:
        yield from session.disturb(Verb.RELOAD)
        if len(session.trail) > 1 and session.place == probe.screen:
            yield from session.back(Purpose.FILL)
            yield from session.disturb(Verb.FORWARD)

    items = scripted(session.survey.controls(probe.screen))
    return session.use_controls(probe.screen, items, prepare)


def scripted(items: list[Item]) -> list[Item]:
    """Leave out a page's links, since the page that they fetch begins afresh."""
    return [item for item in items if not item.link]
