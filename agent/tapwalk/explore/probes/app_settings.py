"""Probes that change the app's own settings and then tour its screens, and putting them back."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from tapwalk.explore.probes.controls import find, use
from tapwalk.explore.probes.own_data import turn_pages
from tapwalk.explore.probes.restoring import put_back_data
from tapwalk.explore.probes.session import Script, Session, Skip
from tapwalk.explore.probes.setting_list import Setting, SettingList, option_shown
from tapwalk.explore.probes.survey import Survey
from tapwalk.explore.probes.travel import go_to, use_controls
from tapwalk.store.records import Item, Probe, Purpose, Rank
from tapwalk.ui import vocabulary
from tapwalk.ui.action import Verb
from tapwalk.ui.languages.meaning import Meaning

MOST_TOURS = 5
_ACTIONS_FOR_A_PLACE = 6
_ACTIONS_FOR_A_SETTING = 2


def count_tours(settings: SettingList) -> int:
    """Every setting changes on each tour, so there are as many as the longest choice needs."""
    return min(max((max(len(each.options) - 1, 1) for each in settings), default=0), MOST_TOURS)


def tour(session: Session, probe: Probe) -> Script[None]:
    """Use a screen's controls with the settings of one tour."""
    survey, place = session.survey, probe.screen
    for _ in range(2):  # the way there can clear the app's data, and so its settings
        yield from apply(session, int(probe.value))
        yield from go_to(session, place)
    if not session.renamed:
        session.position.return_to_map()
    yield from use_controls(session, place, on_tour(survey, session.settings, place))
    for item in [item for item in survey.controls(place) if survey.turns_page(item)][:1]:
        yield from go_to(session, place)
        yield from turn_pages(session, item)


def on_tour(survey: Survey, settings: SettingList, place: str) -> list[Item]:
    """Return the controls to use. The way to another place of the tour is taken in any case."""
    spare = settings.controls | {option for options in survey.choices for option in options[1:]}
    toured = {screen.id for screen in survey.places}
    return [
        item
        for item in survey.controls(place)
        if not (item in spare or item.is_switch)
        and not (survey.opens(item) and survey.target(item) in toured)
    ]


def remember(session: Session, probe: Probe) -> Script[None]:
    """Change the settings of one screen, restart the app, and look at them again."""
    if probe.stumbles:  # or a value left by the last try would be changed back to the default
        yield from session.restart()
    yield from go_to(session, probe.screen)
    session.tour = None
    for setting in session.settings.on(probe.screen):
        if not (yield from _set(session, setting, setting.value_on(1))):
            yield from _set(session, setting, setting.value_on(0))
    yield from _press(session, probe.screen, vocabulary.SAVE)
    yield from session.restart()
    yield from go_to(session, probe.screen)


def apply(session: Session, number: int) -> Script[None]:
    """Give every setting its value for a tour, unless it has that already."""
    last = session.tour
    if last == number:
        return
    due = [s for s in session.settings if last is None or s.value_on(last) != s.value_on(number)]
    for place in dict.fromkeys(setting.place for setting in due):
        with suppress(Skip):  # one setting can hide another
            has_changed = False
            for setting in (each for each in due if each.place == place):
                yield from go_to(session, place)
                has_changed |= yield from _set(session, setting, setting.value_on(number))
            if has_changed:
                yield from _press(session, place, vocabulary.SAVE)
    session.tour, session.needs = number, []


def put_back(session: Session) -> Script[None]:
    """End every condition, and give the app's settings and data the values that the run found."""
    yield from session.end_conditions(all_of_them=True)
    yield from put_back_data(session, choices_too=False)
    if session.position.record.has_changed_settings:
        session.tour = None
        yield from apply(session, 0)
        session.position.record = replace(session.position.record, has_changed_settings=False)
    yield from put_back_data(session, choices_too=True)


def cost_of_putting_back(settings: SettingList) -> int:
    places = [setting.place for setting in settings]
    return 1 + len(set(places)) * _ACTIONS_FOR_A_PLACE + len(places) * _ACTIONS_FOR_A_SETTING


def _set(session: Session, setting: Setting, value: bool | Item) -> Script[bool]:
    """Give a setting a value, and return whether that took any input."""
    control = (
        (yield from find(session, setting.control)) if session.place == setting.place else None
    )
    if control is None:
        return False
    is_on = any(part.checked for part in control.node.walk())
    if value == (option_shown(control.node, setting.options) if setting.options else is_on):
        return False
    yield from use(session, setting.control, Purpose.FILL)
    if not isinstance(value, bool):
        yield from use(session, value, Purpose.FILL)
    if session.place != setting.place and session.is_on_popup:
        yield from _press(session, session.place, vocabulary.AGREE)
    return True


def _press(session: Session, place: str, words: Meaning) -> Script[None]:
    """Press the first button with such words, if the place is showing and has one."""
    items = session.survey.tried(place) if session.place == place else []
    buttons = [i for i in items if i.verb is Verb.TAP and i.rank is not Rank.LEAVING]
    for button in [each for each in buttons if words.find(each.label)][:1]:
        yield from use(session, button, Purpose.FILL)
