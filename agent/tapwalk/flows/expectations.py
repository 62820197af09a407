"""Carries out the steps that read the screen: `expect` and `copy`."""

from __future__ import annotations

from tapwalk.flows import finder
from tapwalk.flows import format as steps
from tapwalk.flows.driver import FlowDriver, StepFailed
from tapwalk.flows.finder import Want
from tapwalk.flows.target import STATES, Target
from tapwalk.flows.target_waiter import Found, StepInput, TargetWaiter
from tapwalk.ui.geometry import Rect
from tapwalk.ui.identity import identify
from tapwalk.ui.node import Node, Role
from tapwalk.ui.snapshot import Snapshot, Window
from tapwalk.ui.text import folded, has_words, mentions, one_line

_ANY_PLACE = Rect(0, 0, 1, 1)


class Expectations:
    """Checks what the screen and its toasts show, for `StepActions`."""

    def __init__(self, driver: FlowDriver, waiter: TargetWaiter) -> None:
        self._driver = driver
        self._waiter = waiter

    def expect(self, step: steps.Expect, given: StepInput) -> None:
        """Wait for a target, a text or a screen.

        With `absent`, wait for the target to go or, if there is no target, for the screen to go.
        """
        is_of_screen = not (step.on or given.value.strip())
        for _ in self._waiter.looks(given.timeout):
            if step.loaded and not self._driver.shown.has_loaded:
                lack: StepFailed | None = StepFailed(f"it has not loaded in {given.timeout:g} s")
                continue
            elsewhere = self._elsewhere(step.screen) if step.screen else None
            if not (elsewhere or is_of_screen) and self._is_toasted(step, given):
                return
            lack = elsewhere or (None if is_of_screen else self._lack(step, given))
            if (lack is not None) == step.absent and (is_of_screen or not elsewhere):
                return
        if lack is None:
            shown = step.on or step.screen or f'"{self._quoted(given.value)}"'
            lack = StepFailed(f"{shown} is still there after {given.timeout:g} s")
        raise lack

    def text_of(self, target: Target, timeout: float) -> str:
        for _ in self._waiter.looks(timeout):
            if found := self._waiter.now(target, Want.MENTION):
                return self._text_in(found)
        raise self._waiter.missing(target, f"for {timeout:g} s")

    def _is_toasted(self, step: steps.Expect, given: StepInput) -> bool:
        """Whether a toast since the last input meets the step. One that must be absent fails it."""
        driver, target = self._driver, self._target(step, given)
        toasts = driver.toasts()
        if not toasts or target.written().keys() - {"text", "exact", "contains", "pattern"}:
            return False
        if step.absent and finder.find(target, driver.before_input, Want.MENTION):
            return False  # a row that has gone may be named by the toast that says so
        if not step.absent:  # "Could not add Fern" does not show that Fern is there
            target = target.model_copy(update={"exact": True})
        for toast in toasts:
            if not (_says(toast, target) and self._holds(toast, step, given)):
                continue
            if not step.absent:
                driver.expected_toasts.add(toast)
                return True
            if toast not in driver.expected_toasts:  # or the step only waits for it to go
                raise StepFailed(f'a toast said "{self._quoted(toast)}"')
        return False

    def _elsewhere(self, screen: str) -> StepFailed | None:
        here = identify(self._driver.shown)
        if here.answers_to(screen) or has_words(here.name, screen):
            return None
        return StepFailed(f"the screen is {here.name} ({here.id}), not {screen}")

    def _lack(self, step: steps.Expect, given: StepInput) -> StepFailed | None:
        target = self._target(step, given)
        found = self._waiter.now(target, Want.MENTION)
        if found is None:
            in_any_state = target.model_copy(update=dict.fromkeys(STATES))
            is_there = in_any_state != target and self._waiter.now(in_any_state, Want.MENTION)
            obstacle = "it is in another state" if is_there else ""
            return self._waiter.missing(target, f"for {given.timeout:g} s", obstacle)
        if _compares(step, given) and not self._holds(held := self._text_in(found), step, given):
            is_private = self._driver.shown.is_masked(found.node)
            shown = "something else" if is_private else f'"{self._quoted(held)}"'
            return StepFailed(f'{target} shows {shown}, not "{self._quoted(given.value)}"')
        return None

    def _target(self, step: steps.Expect, given: StepInput) -> Target:
        target = given.target_of(step)
        is_whole = step.exact and not _compares(step, given)
        return target.model_copy(update={"exact": True}) if is_whole else target

    def _holds(self, held: str, step: steps.Expect, given: StepInput) -> bool:
        if not _compares(step, given):
            return True
        return folded(held) == folded(given.value) if step.exact else mentions(held, given.value)

    def _text_in(self, found: Found) -> str:
        node = found.node
        if not found.is_in_tree:
            return " ".join(line.text for line in self._waiter.read(node.bounds))
        if node.role is Role.FIELD:
            return node.content
        return " ".join(filter(None, (part.text or part.description for part in node.walk())))

    def _quoted(self, text: str) -> str:
        return one_line(self._driver.masker.mask_text(text))


def _says(toast: str, target: Target) -> bool:
    forms = [
        Node("Toast", _ANY_PLACE, Role.TEXT, text=text) for text in (toast, toast.rstrip(".!"))
    ]
    return any(finder.find(target, Snapshot(Window(node, "")), Want.MENTION) for node in forms)


def _compares(step: steps.Expect, given: StepInput) -> bool:
    """Whether a target's text is compared with a value. An empty one counts only with `exact`."""
    return bool(step.on and (given.value.strip() or (step.exact and step.takes_value)))
