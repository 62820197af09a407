"""Carries out each kind of step."""

from __future__ import annotations

import logging
from dataclasses import dataclass

from tapwalk.drive import inputs
from tapwalk.flows import finder
from tapwalk.flows import format as steps
from tapwalk.flows.driver import FlowDriver, StepFailed
from tapwalk.flows.finder import Want
from tapwalk.flows.format import Target
from tapwalk.flows.target_waiter import Missing, TargetWaiter
from tapwalk.flows.text_entry import TextEntry
from tapwalk.ui import layout
from tapwalk.ui.action import Action, Verb
from tapwalk.ui.geometry import Rect
from tapwalk.ui.identity import identify
from tapwalk.ui.node import Node, Role
from tapwalk.ui.snapshot import WindowKind
from tapwalk.ui.text import has_words, mentions, one_line
from tapwalk.ui.touch import Surface

log = logging.getLogger(__name__)

_MOST_SCROLLS_TO_AN_OPTION = 30
_MOST_OBSTACLES = 3


@dataclass(frozen=True, slots=True)
class StepInput:
    """The value that a step uses this time, and how long it may wait for its target."""

    value: str
    timeout: float


class StepActions:
    """One method for each kind of step, which `Player` calls. A failure raises `StepFailed`."""

    def __init__(self, driver: FlowDriver) -> None:
        self._driver = driver
        self.waiter = TargetWaiter(driver)
        self.text_entry = TextEntry(driver, self.waiter)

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
        target = _target_of(step, given)
        if step.checked is not None:
            node = self.waiter.wait_for(target, Want.CONTROL, given.timeout).node
            switches = (part for part in (finder.control_of(node) or node).walk() if part.checkable)
            if (switch := next(switches, None)) is None:
                raise StepFailed(f"{target} is nothing that can be checked")
            if switch.checked == step.checked:
                return
        self.waiter.touch(Verb(step.do), target, given.timeout)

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
            if self._scroll_until(option, direction, _MOST_SCROLLS_TO_AN_OPTION, by_sight=False):
                break
        try:
            self.waiter.touch(Verb.TAP, option, given.timeout)
        except Missing:
            if identify(self._driver.shown).id != closed:
                self._driver.command(Verb.BACK, label="the dropdown")
            raise

    def scroll(self, step: steps.Scroll, given: StepInput) -> None:
        for _ in range(step.times):
            found = step.on and self.waiter.wait_for(step.on, Want.SCROLLER, given.timeout)
            self._swipe(
                found.node if found else self._main_scroller(step.direction), step.direction
            )

    def scroll_to(self, step: steps.ScrollTo, given: StepInput) -> None:
        target = _target_of(step, given)
        if not self._scroll_until(target, step.direction, step.max_scrolls, by_sight=True):
            try:  # it may be at the end of a list that is still loading
                self.waiter.wait_for(target, Want.CONTROL, given.timeout)
            except Missing:
                raise self.waiter.missing(target, f"by scrolling {step.direction}") from None

    def expect(self, step: steps.Expect, given: StepInput) -> None:
        """Wait for a target, a text or a screen.

        With `absent`, wait for the target to go or, if there is no target, for the screen to go.
        """
        is_of_screen = not (step.on or given.value.strip())
        for _ in self.waiter.looks(given.timeout):
            if step.loaded and not self._driver.shown.has_loaded:
                lack: StepFailed | None = StepFailed(f"it has not loaded in {given.timeout:g} s")
                continue
            elsewhere = self._elsewhere(step.screen) if step.screen else None
            lack = elsewhere or (None if is_of_screen else self._lack(step, given))
            if (lack is not None) == step.absent and (is_of_screen or not elsewhere):
                return
        if lack is None:
            value = one_line(self._driver.masker.mask_text(given.value))
            shown = step.on or step.screen or f'"{value}"'
            lack = StepFailed(f"{shown} is still there after {given.timeout:g} s")
        raise lack

    def _elsewhere(self, screen: str) -> StepFailed | None:
        here = identify(self._driver.shown)
        if here.answers_to(screen) or has_words(here.name, screen):
            return None
        return StepFailed(f"the screen is {here.name} ({here.id}), not {screen}")

    def _lack(self, step: steps.Expect, given: StepInput) -> StepFailed | None:
        mask = self._driver.masker.mask_text
        target = _target_of(step, given)
        found = self.waiter.now(target, Want.MENTION)
        if found is None:
            return self.waiter.missing(target, f"for {given.timeout:g} s")
        if step.on and given.value.strip():
            held = _text_in(found.node) if found.is_in_tree else self._read(found.node.bounds)
            if not mentions(held, given.value):
                is_private = self._driver.shown.is_masked(found.node)
                shown = "something else" if is_private else f'"{one_line(mask(held))}"'
                return StepFailed(f'{target} shows {shown}, not "{one_line(mask(given.value))}"')
        return None

    def _read(self, area: Rect) -> str:
        return " ".join(line.text for line in self.waiter.read(area))

    def _scroll_until(self, target: Target, direction: str, most: int, *, by_sight: bool) -> bool:
        for scrolls in range(most + 1):
            found = self.waiter.now(target, Want.CONTROL, by_sight=by_sight)
            if found and Surface(self._driver.screen, ignore_keyboard=True).point_on(found.node):
                return True
            scroller = self._main_scroller(direction)
            if scrolls == most or not (by_sight or scroller.scrollable):
                break
            before = _content(self._driver)
            self._swipe(scroller, direction)
            if _content(self._driver) == before:
                break
        return False

    def _main_scroller(self, direction: str) -> Node:
        front = self._driver.screen.front
        if front is None:
            raise StepFailed("nothing is on the screen")
        is_sideways = Verb(f"scroll_{direction}").is_sideways
        fitting = (
            node
            for node in front.active.walk()
            if node.scrollable and layout.runs_sideways(node) == is_sideways
        )
        return max(fitting, key=lambda node: node.bounds.area, default=front.active)

    def _swipe(self, scroller: Node, direction: str) -> None:
        try:
            checked = self._driver.check(Action(Verb(f"scroll_{direction}"), scroller))
        except inputs.Refusal as refusal:
            reason = self._driver.masker.mask_quotes(str(refusal))
            raise StepFailed(f"there is no room to swipe: {reason}") from None
        while not self._driver.send(checked):
            pass


def _target_of(step: steps.Pointing, given: StepInput) -> Target:
    if step.on is None and not given.value.strip():
        raise Missing("the text to look for is empty")
    return step.on or Target(text=given.value)


def _text_in(node: Node) -> str:
    if node.role is Role.FIELD:
        return node.content
    return " ".join(filter(None, (part.text or part.description for part in node.walk())))


def _content(driver: FlowDriver) -> list[tuple[str, Rect]]:
    return [(node.wording, node.bounds) for node in driver.screen.nodes]
