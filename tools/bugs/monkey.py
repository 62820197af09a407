"""The baseline: random inputs of the same kinds as the probes', judged by the same oracles."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from random import Random

from tapwalk import api
from tapwalk.drive import inputs
from tapwalk.drive.analysis import ScreenAnalysis
from tapwalk.explore.user_flows.loading import load_user_flows
from tapwalk.explore.work.input_values import unique_for, value_for
from tapwalk.flows.driver import FlowDriver, FlowListener, StepFailed
from tapwalk.flows.format import Flow
from tapwalk.flows.player import Player
from tapwalk.flows.secrets import Secrets
from tapwalk.runs.lifecycle import manage_device
from tapwalk.ui import slips
from tapwalk.ui.action import UNDO, Action, Verb, leaving_and_returning
from tools.bugs.subjects import Sighting, Target

_SHARES = {"control": 80, "back": 8, "disturbance": 12}
_TAPS = {Verb.TAP: 85, Verb.DOUBLE_TAP: 10, Verb.TAP_AND_BACK: 5}
_SLIP_CHANCE = 0.5
_NOT_BY_THEMSELVES = (Verb.DOUBLE_TAP, Verb.TAP_AND_BACK, Verb.RESUME, Verb.SAMPLE_FILES)
_STEPS = {Verb.HOME: "background", Verb.KILL: "kill", Verb.REVOKE: "revoke"}


def run_monkey(target: Target, actions: int, seed: int = 0) -> list[Sighting]:
    """Return all that it runs into. Unlike tapwalk, it does not have to replay anything."""
    settings = target.with_settings()
    with api.open_device(api.DeviceRequest(target.device, target.app, settings)) as device:
        return list(dict.fromkeys(_Monkey(device, settings, seed).run(actions)))


class _Monkey:
    def __init__(self, device: api.Device, settings: api.Settings, seed: int) -> None:
        self._dice = Random(seed)
        self._secrets = Secrets(settings)
        self._logins = load_user_flows(settings, self._secrets).logins
        self._device = manage_device(device, settings, self._secrets.masker)
        self._driver = FlowDriver(self._device, settings, FlowListener())
        self._player = Player(self._driver, Flow(), self._secrets)
        self._dead_launches = 0

    def run(self, actions: int) -> Iterator[Sighting]:
        driver, screen = self._driver, ""
        self._device.judge.start_afresh()
        driver.command(Verb.SAMPLE_FILES)
        while driver.inputs < actions:
            with suppress(StepFailed, inputs.Refusal, api.DeviceError):
                driver.begin_step(guarded=True, answers_permissions=True)
                self._step()
            with suppress(StepFailed, api.DeviceError):
                screen = api.identify(driver.shown).name if driver.shown.in_app else screen
            for problem in driver.take_problems():
                yield Sighting(problem.kind, screen, f"{problem.error} {problem.trace}")

    def _step(self) -> None:
        driver = self._driver
        if not driver.shown.in_app:
            self._get_back_in()
            return
        self._dead_launches = 0
        for login in (each for each in self._logins if len(each.showing(driver.shown)) > 1):
            for step in login.steps:
                self._player.play(step, guarded=False)
        analysis = ScreenAnalysis(driver.shown, driver.settings)
        controls = [each.element for each in analysis.candidates.values() if not each.obstacle]
        (kind,) = self._dice.choices(list(_SHARES), list(_SHARES.values()))
        if kind == "disturbance":
            self._disturb()
        elif kind == "back" or not controls:
            driver.command(Verb.BACK)
        else:
            self._use(self._dice.choice(controls), analysis)

    def _use(self, element: api.Element, analysis: ScreenAnalysis) -> None:
        driver, verb, text = self._driver, element.verb, ""
        if verb is Verb.TAP:
            (verb,) = self._dice.choices(list(_TAPS), list(_TAPS.values()))
        elif verb is Verb.TYPE and self._dice.random() < _SLIP_CHANCE:
            text = self._dice.choice([*slips.OF_WORDS, *slips.OF_NUMBERS]).text
        elif verb is Verb.TYPE:
            usual = value_for(element.node, analysis, driver.settings, self._device.extensions)
            text = unique_for(element.node, usual, driver.inputs)
        driver.send(driver.check(Action(verb, driver.shown.original(element.node), text)))

    def _disturb(self) -> None:
        verbs = [verb for verb in self._device.disturbances if verb not in _NOT_BY_THEMSELVES]
        verb = self._dice.choice([*verbs, Verb.STOP])
        if verb in _STEPS:
            for action in leaving_and_returning(_STEPS[verb]):
                self._driver.command(action.verb, action.text)
        else:
            self._driver.command(verb, UNDO if verb in self._device.conditions else "")

    def _get_back_in(self) -> None:
        driver, front = self._driver, self._driver.shown.front
        if (
            front
            and front.kind in (api.WindowKind.PAGE, api.WindowKind.PICKER)
            and self._dice.random() < 0.7
        ):
            driver.command(Verb.BACK)
            return
        self._dead_launches += 1
        if self._dead_launches > 2:  # it gets the same help as tapwalk gives itself
            for verb in [verb for verb in self._device.conditions if verb.changes_screens]:
                driver.command(verb, UNDO)
        if self._dead_launches > 3 and self._device.may_clear:
            driver.command(Verb.CLEAR)
        self._player.actions.launch(restart=self._dead_launches > 1)
