"""What each kind of step does."""

from __future__ import annotations

import logging
from dataclasses import dataclass

from tapwalk.drive import inputs
from tapwalk.flows import finder
from tapwalk.flows import format as steps
from tapwalk.flows.driver import Stage, StepFailed
from tapwalk.flows.finder import Want
from tapwalk.flows.format import Target
from tapwalk.flows.target_waiter import Missing, Seeker
from tapwalk.flows.text_entry import Typist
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
class Cue:
    """What a step is given as it is played."""

    value: str
    timeout: float


class Performer:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self.seeker = Seeker(stage)
        self.typist = Typist(stage, self.seeker)

    def launch(self, *, restart: bool) -> None:
        stage = self._stage
        if not stage.rig.info.app:
            raise StepFailed('the flow names no app: add app = "PACKAGE" at its top')
        for _ in range(_MOST_OBSTACLES):
            if restart and stage.rig.may_be_running:
                stage.command(Verb.STOP)
            stage.command(Verb.LAUNCH)
            front = stage.screen.front
            if front is None or front.kind is WindowKind.LOCK:
                stage.command(Verb.WAKE)
                front = stage.screen.front
            if front and front.kind is WindowKind.ERROR and front.prompt and front.prompt.accept:
                button = Action(Verb.TAP, front.prompt.accept)
                stage.send(inputs.Aimed(button, (front.prompt.accept.bounds.center,)), "Close app")
            elif front and front.kind not in (WindowKind.HOME, WindowKind.LOCK):
                return
        is_locked = front is not None and front.kind is WindowKind.LOCK
        raise StepFailed("the phone is locked" if is_locked else "the app did not come up")

    def key(self, name: str) -> None:
        self.typist.keep_focus()
        self._stage.command(Verb.KEY, name.lower(), name)

    def tap(self, step: steps.Tap, cue: Cue) -> None:
        target = _target_of(step, cue)
        if step.checked is not None:
            node = self.seeker.wait_for(target, Want.CONTROL, cue.timeout).node
            switches = (part for part in (finder.control_of(node) or node).walk() if part.checkable)
            if (switch := next(switches, None)) is None:
                raise StepFailed(f"{target} is nothing that can be checked")
            if switch.checked == step.checked:
                return
        self.seeker.touch(Verb(step.do), target, cue.timeout)

    def keypad(self, step: steps.Keypad, cue: Cue) -> None:
        """Each key is looked for afresh, since some pads shuffle. No message names one."""
        if step.on:
            self.seeker.wait_for(step.on, Want.CONTROL, cue.timeout)
        for place, character in enumerate(cue.value, start=1):
            try:
                self.seeker.touch_key(character, cue.timeout)
            except Missing:
                here = identify(self._stage.shown).name
                raise Missing(f"{here} shows no key for character {place} of the secret") from None

    def choose(self, trigger: Target, cue: Cue) -> None:
        if not cue.value.strip():
            return  # an empty cell leaves the dropdown as it is
        closed = identify(self._stage.shown).id
        self.seeker.touch(Verb.TAP, trigger, cue.timeout)
        option = Target(text=cue.value)
        for direction in ("down", "up"):  # a long list opens at the present choice
            if self._scroll_until(option, direction, _MOST_SCROLLS_TO_AN_OPTION, by_sight=False):
                break
        try:
            self.seeker.touch(Verb.TAP, option, cue.timeout)
        except Missing:
            if identify(self._stage.shown).id != closed:
                self._stage.command(Verb.BACK, label="the dropdown")
            raise

    def scroll(self, step: steps.Scroll, cue: Cue) -> None:
        for _ in range(step.times):
            found = step.on and self.seeker.wait_for(step.on, Want.SCROLLER, cue.timeout)
            self._swipe(
                found.node if found else self._main_scroller(step.direction), step.direction
            )

    def scroll_to(self, step: steps.ScrollTo, cue: Cue) -> None:
        target = _target_of(step, cue)
        if not self._scroll_until(target, step.direction, step.max_scrolls, by_sight=True):
            try:  # it may be at the end of a list that is still loading
                self.seeker.wait_for(target, Want.CONTROL, cue.timeout)
            except Missing:
                raise self.seeker.missing(target, f"by scrolling {step.direction}") from None

    def expect(self, step: steps.Expect, cue: Cue) -> None:
        """With `absent`, the target must go or, if there is none, the screen."""
        is_of_screen = not (step.on or cue.value.strip())
        for _ in self.seeker.looks(cue.timeout):
            elsewhere = self._elsewhere(step.screen)
            lack = elsewhere or (None if is_of_screen else self._lack(step, cue))
            if (lack is not None) == step.absent and (is_of_screen or not elsewhere):
                return
        if lack is None:
            shown = step.on or step.screen or f'"{one_line(self._stage.rig.veil.hide(cue.value))}"'
            lack = StepFailed(f"{shown} is still there after {cue.timeout:g} s")
        raise lack

    def _elsewhere(self, screen: str | None) -> StepFailed | None:
        if (
            screen
            and screen != (here := identify(self._stage.shown)).id
            and not has_words(here.name, screen)
        ):
            return StepFailed(f"the screen is {here.name} ({here.id}), not {screen}")
        return None

    def _lack(self, step: steps.Expect, cue: Cue) -> StepFailed | None:
        hide = self._stage.rig.veil.hide
        target = _target_of(step, cue)
        found = self.seeker.now(target, Want.MENTION)
        if found is None:
            return self.seeker.missing(target, f"for {cue.timeout:g} s")
        if step.on and cue.value.strip():
            held = _text_in(found.node) if found.is_in_tree else self._read(found.node.bounds)
            if not mentions(held, cue.value):
                is_private = self._stage.shown.is_masked(found.node)
                shown = "something else" if is_private else f'"{one_line(hide(held))}"'
                return StepFailed(f'{target} shows {shown}, not "{one_line(hide(cue.value))}"')
        return None

    def _read(self, area: Rect) -> str:
        return " ".join(line.text for line in self.seeker.read(area))

    def _scroll_until(self, target: Target, direction: str, most: int, *, by_sight: bool) -> bool:
        for scrolls in range(most + 1):
            found = self.seeker.now(target, Want.CONTROL, by_sight=by_sight)
            if found and Surface(self._stage.screen, ignore_keyboard=True).point_on(found.node):
                return True
            scroller = self._main_scroller(direction)
            if scrolls == most or not (by_sight or scroller.scrollable):
                break
            before = _content(self._stage)
            self._swipe(scroller, direction)
            if _content(self._stage) == before:
                break
        return False

    def _main_scroller(self, direction: str) -> Node:
        front = self._stage.screen.front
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
            aimed = self._stage.aim(Action(Verb(f"scroll_{direction}"), scroller))
        except inputs.Refusal as refusal:
            reason = self._stage.rig.veil.hide_quotes(str(refusal))
            raise StepFailed(f"there is no room to swipe: {reason}") from None
        while not self._stage.send(aimed):
            pass


def _target_of(step: steps.Pointing, cue: Cue) -> Target:
    if step.on is None and not cue.value.strip():
        raise Missing("the text to look for is empty")
    return step.on or Target(text=cue.value)


def _text_in(node: Node) -> str:
    if node.role is Role.FIELD:
        return node.content
    return " ".join(filter(None, (part.text or part.description for part in node.walk())))


def _content(stage: Stage) -> list[tuple[str, Rect]]:
    return [(node.wording, node.bounds) for node in stage.screen.nodes]
