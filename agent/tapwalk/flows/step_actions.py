"""Carries out the steps that launch, tap and choose, and owns the parts that do the rest."""

from __future__ import annotations

from pathlib import Path

from tapwalk.device.samples import read_upload
from tapwalk.drive import inputs
from tapwalk.errors import InputError
from tapwalk.flows import finder
from tapwalk.flows import format as steps
from tapwalk.flows.driver import FlowDriver, StepFailed
from tapwalk.flows.expectations import Expectations
from tapwalk.flows.finder import Want
from tapwalk.flows.swipes import Swipes
from tapwalk.flows.target import Target
from tapwalk.flows.target_waiter import Missing, StepInput, TargetWaiter
from tapwalk.flows.text_entry import TextEntry
from tapwalk.ui.action import UNDO, Verb
from tapwalk.ui.identity import identify
from tapwalk.ui.snapshot import WindowKind

_MOST_SCROLLS_TO_AN_OPTION = 30
_MOST_OBSTACLES = 3


class StepActions:
    """What `Player` calls for each kind of step. A failure raises `StepFailed`."""

    def __init__(self, driver: FlowDriver) -> None:
        self._driver = driver
        self.waiter = TargetWaiter(driver)
        self.text_entry = TextEntry(driver, self.waiter)
        self.swipes = Swipes(driver, self.waiter)
        self.expectations = Expectations(driver, self.waiter)

    def launch(self, *, restart: bool) -> None:
        driver = self._driver
        if not driver.device.info.app:
            raise StepFailed('the flow names no app: add app = "PACKAGE" at its top')
        for _ in range(_MOST_OBSTACLES):
            if restart and driver.device.may_be_running:
                driver.command(Verb.STOP)
            driver.command(Verb.LAUNCH)
            front = driver.screen.front
            if front is None or front.kind is WindowKind.LOCK:
                driver.command(Verb.WAKE)
                front = driver.screen.front
            if front and front.kind is WindowKind.ERROR and front.prompt and front.prompt.accept:
                driver.send(inputs.touch_on(front.prompt.accept), "Close app")
            elif front and front.kind not in (WindowKind.HOME, WindowKind.LOCK):
                return
        is_locked = front is not None and front.kind is WindowKind.LOCK
        raise StepFailed("the phone is locked" if is_locked else "the app did not come up")

    def key(self, name: str) -> None:
        self.text_entry.keep_focus()
        self._driver.command(Verb.KEY, name.lower(), name)

    def tap(self, step: steps.Tap, given: StepInput) -> None:
        target = given.target_of(step)
        if step.checked is not None:
            node = self.waiter.wait_for(target, Want.CONTROL, given.timeout).node
            if (switch := finder.switch_of(node)) is None:
                raise StepFailed(f"{target} is nothing that can be checked")
            if switch.checked == step.checked:
                return
        if step.hover:
            self.waiter.touch(
                Verb.HOVER, target if step.hover is True else step.hover, given.timeout
            )
        self.waiter.touch(Verb(step.do), target, given.timeout)
        if step.checked is not None and not self._driver.is_guarded:
            self._require_state(target, step.checked, given.timeout)

    def _require_state(self, target: Target, checked: bool, timeout: float) -> None:
        """A switch that has gone, or is behind a dialog, is left to the next step to judge."""
        for _ in self.waiter.looks(timeout):
            found = self.waiter.now(target, Want.CONTROL, by_sight=False)
            switch = found and finder.switch_of(found.node)
            if not switch or switch.checked == checked:
                return
        raise StepFailed(f"{target} was tapped, and stayed {'off' if checked else 'on'}")

    def hide_keyboard(self) -> None:
        if self._driver.screen.has_keyboard:
            self._driver.command(Verb.BACK, label="the keyboard")

    def upload(self, step: steps.Upload, given: StepInput) -> None:
        driver = self._driver
        had_samples = Verb.SAMPLE_FILES in driver.device.conditions
        if had_samples:
            driver.command(Verb.SAMPLE_FILES, UNDO)
        try:
            driver.device.offer_file(read_upload(Path(step.file)))
        except InputError as error:
            raise StepFailed(str(error)) from None
        driver.command(Verb.SAMPLE_FILES)
        try:
            self.waiter.touch(Verb.TAP, step.on, given.timeout)
            if not any(
                driver.device.has_handed_over_file() for _ in self.waiter.looks(given.timeout)
            ):
                raise StepFailed("no file chooser took the file")
        finally:
            driver.device.offer_file(None)
            driver.command(Verb.SAMPLE_FILES, UNDO)
        if had_samples:
            driver.command(Verb.SAMPLE_FILES)

    def keypad(self, step: steps.Keypad, given: StepInput) -> None:
        """Tap a secret on a keypad. Each key is searched for afresh, since some pads shuffle.

        No message names a key, as that would give the secret away.
        """
        if step.on:
            self.waiter.wait_for(step.on, Want.CONTROL, given.timeout)
        for place, character in enumerate(given.value, start=1):
            try:
                self.waiter.touch_key(character, given.timeout)
            except Missing:
                here = identify(self._driver.shown).name
                raise Missing(f"{here} shows no key for character {place} of the secret") from None

    def choose(self, trigger: Target, given: StepInput) -> None:
        if not given.value.strip():
            return  # an empty cell leaves the dropdown as it is
        closed = identify(self._driver.shown).id
        self.waiter.touch(Verb.TAP, trigger, given.timeout)
        option = Target(text=given.value)
        for direction in ("down", "up"):  # a long list opens at the present choice
            if self.swipes.scroll_until(
                option, direction, _MOST_SCROLLS_TO_AN_OPTION, by_sight=False
            ):
                break
        try:
            self.waiter.touch(Verb.TAP, option, given.timeout)
        except Missing:
            if identify(self._driver.shown).id != closed:
                self._driver.command(Verb.BACK, label="the dropdown")
            raise
