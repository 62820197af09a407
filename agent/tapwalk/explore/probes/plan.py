"""Plans the probes from the map, and finds the script of each."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from tapwalk.explore.probes import (
    app_settings,
    conditions,
    haste,
    lifecycle,
    other_apps,
    own_data,
    rules,
    text,
)
from tapwalk.explore.probes.session import Script, Session
from tapwalk.explore.probes.setting_list import SettingList
from tapwalk.explore.probes.survey import Form, Survey
from tapwalk.explore.state.run_state import RunState
from tapwalk.explore.work.atlas import kind_of_row
from tapwalk.settings.loader import Settings
from tapwalk.settings.tables import GuardSettings, ProbeSettings
from tapwalk.store.records import Dump, Family, Item, Probe, Rank, Screen
from tapwalk.ui import codec, vocabulary
from tapwalk.ui.action import Verb
from tapwalk.ui.text import without_numbers

_Function = Callable[[Session, Probe], Script[None]]

# Runs store the names of these functions. Within a family, they are run in this order.
_SCRIPTS: dict[_Function, Family] = {
    rules.play_rule: Family.RULES,
    other_apps.pick: Family.OTHER_APPS,
    own_data.make: Family.OWN_DATA,
    own_data.use_own_thing: Family.OWN_DATA,
    own_data.repeat: Family.OWN_DATA,
    lifecycle.rotate: Family.LIFECYCLE,
    lifecycle.kill: Family.LIFECYCLE,
    haste.back_at_once: Family.HASTE,
    haste.double_tap: Family.HASTE,
    conditions.offline: Family.CONDITIONS,
    conditions.launch_offline: Family.CONDITIONS,
    conditions.revoke: Family.CONDITIONS,
    conditions.appearance: Family.CONDITIONS,
    conditions.narrow_window: Family.CONDITIONS,
    conditions.reload: Family.CONDITIONS,
    app_settings.remember: Family.SETTINGS,
    app_settings.tour: Family.SETTINGS,
    text.slips_in_field: Family.TEXT,
    text.each_option: Family.TEXT,
}
_BY_NAME = {script.__name__: script for script in _SCRIPTS}
_DEPTH_BELOW_A_ROW = 2


def is_on(family: Family, settings: Settings) -> bool:
    chosen = settings[ProbeSettings]
    if family is Family.RULES:
        return True  # the user has asked for each of them
    is_barred = family is Family.TEXT and settings[GuardSettings].mode == "strict"
    return chosen.enabled and getattr(chosen, family) and not is_barred


def script_of(probe: Probe, session: Session) -> Script[None]:
    if Family.OTHER_APPS in session.state.probes.families_done:
        yield from other_apps.bring_samples(session)
    yield from _BY_NAME[probe.script](session, probe)
    yield from session.end_conditions()  # what was lost may show only once the display is back


def plan_probes(state: RunState, disturbances: Collection[Verb]) -> None:
    """Add the probes of each place whose own items have been tried."""
    survey = Survey(state)
    planner = _Planner(state, survey, SettingList(survey), disturbances)
    planner.plan_rules()
    for screen in survey.places if state.settings[ProbeSettings].enabled else ():
        screens = state.atlas.screens_of(screen.id)
        pending = (item for each in screens for item in state.checklist.pending(each))
        is_mapped = not any(item.rank < Rank.UNLIKELY for item in pending)
        if is_mapped and not (state.limits.against_screen(screen) or screen.id in state.denied):
            planner.plan(screen)


@dataclass(frozen=True)
class _Planner:
    state: RunState
    survey: Survey
    settings: SettingList
    verbs: Collection[Verb]

    def plan_rules(self) -> None:
        for name, rule in self.state.extensions.named("flow_rules").items():
            self.state.store.commit()
            for dump in self.state.store.select(Dump):
                if rules.shows(codec.unpack(dump.packed), rule.call.shows):
                    screen = self.state.graph.screens[self.state.atlas.place(dump.screen)]
                    self._add(rules.play_rule, screen, f"Play the rule {name}", value=name)

    def plan(self, screen: Screen) -> None:
        self._plan_lifecycle(screen)
        self._plan_conditions(screen)
        self._plan_haste(screen)
        self._plan_settings(screen)
        for form in filter(self.survey.is_first, self.survey.forms(screen.id)):
            self._plan_form(screen, form)
        for item in self.survey.controls(screen.id):
            stays = self.survey.stays(item) and not (item.is_switch or item.link)
            if stays or self.survey.turns_page(item):
                self._add(own_data.repeat, screen, f'Use "{item.label}" several times', item)
        for row, below in self._below_own_rows(screen.id):
            label = "Use it on something that the run made"
            self._add(own_data.use_own_thing, below, label, row, screen.id, identity=[below.id])
        for item in self.survey.pickers(screen.id) if Verb.SAMPLE_FILES in self.verbs else ():
            self._add(other_apps.pick, screen, f'Answer "{item.label}" with a sample', item)

    def _plan_lifecycle(self, screen: Screen) -> None:
        changers = [i for i in self.survey.changers(screen.id) if i not in self.settings.controls]
        for item in (None, *changers):
            after = f' after "{item.label}"' if item else ""
            if {Verb.ROTATE, Verb.HOME} <= set(self.verbs):
                self._add(lifecycle.rotate, screen, f"Go Home, return and rotate{after}", item)
            if Verb.KILL in self.verbs:
                self._add(lifecycle.kill, screen, f"Kill the app in the background{after}", item)

    def _plan_conditions(self, screen: Screen) -> None:
        verbs, has_controls = self.verbs, bool(conditions.scripted(self.survey, screen.id))
        if Verb.OFFLINE in verbs and (has_controls or (Verb.HOME in verbs and not screen.is_popup)):
            self._add(conditions.offline, screen, "Use it with no network")
        if Verb.OFFLINE in verbs and Verb.HOME in verbs and screen is self.survey.places[0]:
            self._add(conditions.launch_offline, screen, "Start the app with no network")
        if Verb.REVOKE in verbs and screen.id in self.survey.asking_permission:
            self._add(conditions.revoke, screen, "Use it with its permissions revoked")
        is_worth_showing = not screen.is_popup or conditions.openers(self.survey, screen.id)
        if Verb.DARK_MODE in verbs and is_worth_showing:
            font = " and a large font" if Verb.LARGE_FONT in verbs else ""
            self._add(conditions.appearance, screen, f"Show it with dark mode{font}")
        if Verb.NARROW_WINDOW in verbs and not screen.is_popup:
            self._add(conditions.narrow_window, screen, "Use it in a narrow window")
        if Verb.RELOAD in verbs and not screen.is_popup:
            self._add(conditions.reload, screen, "Reload it, and go back and forward")

    def _plan_haste(self, screen: Screen) -> None:
        for item in self.survey.controls(screen.id) if Verb.DOUBLE_TAP in self.verbs else ():
            tap = f'Tap "{item.label}"'
            if haste.may_load(self.survey, item):
                self._add(haste.back_at_once, screen, f"{tap}, and go back at once", item)
            if haste.may_act_twice(self.survey, item):
                self._add(haste.double_tap, screen, f"{tap} twice", item)

    def _plan_settings(self, screen: Screen) -> None:
        survey, settings, place = self.survey, self.settings, screen.id
        if place in settings.pages and settings.on(place):
            self._add(app_settings.remember, screen, "Change its settings, and restart")
        lists = {self.state.atlas.place(options[0].screen) for options in survey.choices}
        if place not in settings.pages | lists or app_settings.on_tour(survey, settings, place):
            for number in range(1, app_settings.count_tours(settings) + 1):
                label = f"Use it with other settings (tour {number})"
                self._add(app_settings.tour, screen, label, value=str(number))

    def _plan_form(self, screen: Screen, form: Form) -> None:
        submit = form.submit
        if submit and self.survey.fails(submit):
            return  # it fails on any input, and that is a finding already
        for field in form.fields:
            self._add(text.slips_in_field, screen, f'Submit slips in "{field.label}"', field)
        if submit and submit.verb is Verb.TAP and not vocabulary.SEARCH.find(submit.label):
            label = f'Submit "{submit.label}" with values of its own'
            self._add(own_data.make, screen, label, submit)
            for each in form.dropdowns:
                self._add(text.each_option, screen, f'Submit each option of "{each.label}"', each)

    def _below_own_rows(self, listing: str) -> Iterator[tuple[Item, Screen]]:
        """Yield the places that a list's rows lead to, and those that they lead to in turn."""
        survey = self.survey
        for row in survey.controls(listing):
            kind = kind_of_row(row.key)
            level = [row] if kind and survey.has_own_rows(listing, kind) else []
            for _ in range(_DEPTH_BELOW_A_ROW):
                places = [survey.target(item) for item in level if survey.opens(item)]
                yield from (
                    (row, self.state.graph.screens[place])
                    for place in places
                    if survey.controls(place)
                )
                level = [item for place in places for item in survey.controls(place)]

    def _add(
        self,
        script: _Function,
        screen: Screen,
        label: str,
        item: Item | None = None,
        value: str = "",
        identity: Sequence[object] = (),
    ) -> None:
        if is_on(family := _SCRIPTS[script], self.state.settings):
            key = item.key if item else ""
            probe = Probe("", family, script.__name__, screen.id, label, 0, key, value)
            # A row stands for its whole list, so that the rows that probes make call for no more.
            control = without_numbers(
                kind_of_row(key) + item.led_to if item and item.series else key
            )
            self.state.probes.add(probe, *identity or (screen.id, control, value))
