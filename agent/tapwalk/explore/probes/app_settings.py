"""Probes that change the app's own settings and then tour its screens, and putting them back."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from tapwalk.explore.probes.own_data import nothing
from tapwalk.explore.probes.session import Script, Session, Skip
from tapwalk.explore.probes.survey import Setting, Survey, is_switch
from tapwalk.store.records import Item, Probe, Purpose, Rank
from tapwalk.ui import vocabulary
from tapwalk.ui.action import Verb
from tapwalk.ui.text import has_words

MOST_TOURS = 5
_ACTIONS_FOR_A_PLACE = 6
_ACTIONS_FOR_A_SETTING = 2


def count_tours(survey: Survey) -> int:
    """Every setting changes on each tour, so there are as many as the longest choice needs."""
    return min(max((max(len(s.options) - 1, 1) for s in survey.settings), default=0), MOST_TOURS)


def tour(session: Session, probe: Probe) -> Script[None]:
    """Use a screen's controls with the settings of one tour."""
    yield from apply(session, int(probe.value))
    yield from session.go_to(probe.screen)
    session.position.return_to_map()
    yield from session.use_controls(probe.screen, on_tour(session.survey, probe.screen), nothing)


def on_tour(survey: Survey, place: str) -> list[Item]:
    """Return the controls to use. The way to another place of the tour is taken in any case."""
    own = {i for setting in survey.settings for i in (setting.control, *setting.options)}
    own |= {option for options in survey.choices for option in options[1:]}
    toured = {screen.id for screen in survey.places}
    return [
        item
        for item in survey.controls(place)
        if item not in own
        and not is_switch(item)
        and not (survey.opens(item) and survey.target(item) in toured)
    ]


def remember(session: Session, probe: Probe) -> Script[None]:
    """Change the settings of one screen, restart the app, and look at them again."""
    yield from session.go_to(probe.screen)
    session.forget_settings()
    for setting in session.survey.settings:
        if setting.place == probe.screen:
            yield from _set(session, setting, setting.value_on(1), even_if_set=True)
    yield from _save(session, probe.screen)
    yield from session.restart()
    yield from session.go_to(probe.screen)


def apply(session: Session, number: int) -> Script[None]:
    """Give every setting its value for a tour, unless it has that already."""
    if session.tour == number:
        return
    settings = session.survey.settings
    for place in dict.fromkeys(setting.place for setting in settings):
        with suppress(Skip):  # one setting can hide another
            has_changed = False
            for setting in settings:
                is_as_before = session.tour is not None and setting.value_on(
                    session.tour
                ) == setting.value_on(number)
                if setting.place == place and not is_as_before:
                    yield from session.go_to(place)
                    has_changed |= yield from _set(session, setting, setting.value_on(number))
            if has_changed:
                yield from _save(session, place)
    session.tour, session.needs = number, []


def put_back(session: Session) -> Script[None]:
    """End every condition, and give the app's settings the values that the run found."""
    yield from session.end_conditions(all_of_them=True)
    if session.position.record.has_changed_settings:
        session.forget_settings()
        yield from apply(session, 0)
        session.position.record = replace(session.position.record, has_changed_settings=False)


def cost_of_putting_back(survey: Survey) -> int:
    places = {setting.place for setting in survey.settings}
    return 1 + len(places) * _ACTIONS_FOR_A_PLACE + len(survey.settings) * _ACTIONS_FOR_A_SETTING


def _set(
    session: Session, setting: Setting, value: bool | Item, *, even_if_set: bool = False
) -> Script[bool]:
    """Give a setting a value, and return whether that took any input."""
    if session.place != setting.place or not (
        element := (yield from session.find(setting.control))
    ):
        return False
    parts = list(element.node.walk())
    if isinstance(value, bool):
        is_set = any(part.checked for part in parts) == value
    else:
        shown = [o for o in setting.options if has_words(" ".join(p.text for p in parts), o.label)]
        is_set = max(shown, key=lambda option: len(option.label), default=None) == value
    if is_set and not even_if_set:
        return False
    if is_set and not isinstance(value, bool):
        value = setting.value_on(0)
    yield from session.use(setting.control, Purpose.FILL)
    if not isinstance(value, bool):
        yield from session.use(value, Purpose.FILL)
    if session.place != setting.place and session.analysis.snapshot.is_popup:
        for item in session.survey.tried(session.place):
            if item.verb is Verb.TAP and vocabulary.AGREE.is_whole(item.label):
                yield from session.use(item, Purpose.FILL)
                break
    return True


def _save(session: Session, place: str) -> Script[None]:
    for item in session.survey.tried(place) if session.place == place else ():
        if (
            item.verb is Verb.TAP
            and item.rank is not Rank.LEAVING
            and vocabulary.SAVE.find(item.label)
        ):
            yield from session.use(item, Purpose.FILL)
            return
