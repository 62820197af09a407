"""Plays one step of a flow, with its value, its delays and whatever the flow clicks by itself."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import assert_never

from pydantic import ValidationError

from tapwalk.flows import format as steps
from tapwalk.flows.driver import AppFailed, FlowDriver, StepFailed
from tapwalk.flows.finder import Want
from tapwalk.flows.format import Flow, Step
from tapwalk.flows.random_text import random_text
from tapwalk.flows.secrets import Secrets
from tapwalk.flows.step_actions import StepActions
from tapwalk.flows.target import Target
from tapwalk.flows.target_waiter import Missing, StepInput
from tapwalk.flows.text_entry import names_a_secret
from tapwalk.flows.variables import Binding, Scope
from tapwalk.settings.tables import FlowSettings
from tapwalk.store.records import Verdict
from tapwalk.ui.action import UNDO, Verb, leaving_and_returning
from tapwalk.ui.node import Role
from tapwalk.ui.text import counted, without_times
from tapwalk.vision.polling import ClickResult, keep_clicking

log = logging.getLogger(__name__)

_MOST_ROUNDS = 100


@dataclass(frozen=True, slots=True)
class Played:
    """The result of one step."""

    verdict: Verdict = Verdict.PASSED
    note: str = ""
    clicks: ClickResult | None = None
    is_apps_fault: bool = False  # it crashed or froze


class Player:
    """Plays the steps of one flow on a `FlowDriver`, one `play` call for each.

    It fetches each step's value, applies the delays, and tracks which values turned out to be
    secret.
    """

    def __init__(self, driver: FlowDriver, flow: Flow, secrets: Secrets) -> None:
        self._driver = driver
        self._secrets = secrets
        self.actions = StepActions(driver)
        self._waiter = self.actions.waiter
        self.public: dict[int, str] = {}
        """The values that have proved to be no secret, by the id() of their step or variable."""
        self._copied: dict[str, str] = {}
        self.begin(flow)
        self.secret_typed_at: int | None = None  # the driver's count of inputs at that moment

    def begin(self, flow: Flow, cells: Mapping[str, str] | None = None) -> None:
        """Get ready for a flow or, given the `cells` for its variables, for its next row."""
        if cells is None:
            self._copied.clear()
        for name in cells or ():
            self._copied.pop(name, None)
        self._flow = flow
        outside = {**self._secrets.given, **(cells or {})}
        self._scope = Scope(flow, outside, self._secrets.of, self._copied)
        self._driver.reads_toasts = any(isinstance(s, steps.Expect) for _, s in flow.all_steps())

    @property
    def has_submitted_secret(self) -> bool:
        """Whether an input has followed a secret, which the app may count as a try to log in."""
        return self.secret_typed_at is not None and self._driver.inputs > self.secret_typed_at

    def play(self, step: Step, cell: str | None = None, *, guarded: bool) -> Played:
        """Play one step. A failed step is returned, and only a device's failure is raised.

        `cell` takes the place of the step's own value. `guarded` must be True unless the user
        wrote the step.
        """
        self._driver.begin_step(guarded=guarded, answers_permissions=self._flow.answer_permissions)
        return self._play(step, cell)

    def _play(self, step: Step, cell: str | None = None) -> Played:
        try:
            self._driver.sleep(step.delay_seconds)
            played = self._attempt(step, cell)
            if self._flow.auto_detect and not isinstance(step, steps.ConditionalClick):
                played = self._auto_detect(played)
            if not step.delay_seconds:
                self._driver.sleep(self._flow.global_delay_ms / 1000)
        except StepFailed as failure:
            note = self._driver.masker.mask_text(str(failure))
            return Played(Verdict.FAILED, note, is_apps_fault=isinstance(failure, AppFailed))
        return played

    def timeout_of(self, step: Step) -> float:
        if step.timeout_seconds is not None:
            return step.timeout_seconds
        settings = self._driver.settings[FlowSettings]
        usual = self._flow.timeout_seconds
        usual = settings.timeout_s if usual is None else usual
        is_in_doubt = step.optional or isinstance(step, steps.If | steps.Repeat)
        return min(usual, settings.optional_timeout_s) if is_in_doubt else usual

    def _attempt(self, step: Step, cell: str | None) -> Played:
        masker, used = self._driver.masker, list[Binding]()
        try:
            bound = self._scope.bound(step, used)
            if used:
                self._check_use(bound, used)
            value = self._value_of(bound, cell)
            if not isinstance(step, steps.Type | steps.Keypad):  # only a field can reveal a secret
                self._note_use(used, value)
            played = self._perform(bound, StepInput(value, self.timeout_of(step)))
        except StepFailed as failure:
            if isinstance(failure, AppFailed) or not step.optional:
                raise
            return Played(Verdict.SKIPPED, masker.mask_text(str(failure)))
        if masker.is_secret(value) and self.secret_typed_at is None:
            # The last key of a keypad submits, with no button.
            self.secret_typed_at = self._driver.inputs - isinstance(step, steps.Keypad)
        if masker.mask_text(value) != value:
            self.public.pop(id(step), None)
        elif value.strip():  # an empty one proves nothing
            self.public[id(step)] = value
        self._note_use(used, value)
        return played

    def _check_use(self, bound: Step, used: list[Binding]) -> None:
        for each in used:
            if each.is_secret and each.value:
                self._driver.masker.keep_secret(each.value)
        for target in (part for _, part in bound if isinstance(part, Target)):
            if target.has_blank:
                raise StepFailed("a variable in its target is empty")
            try:
                Target.model_validate(target.written())
            except ValidationError:
                raise StepFailed("with its variables filled in, its pattern is not valid") from None

    def _note_use(self, used: list[Binding], value: str) -> None:
        mask = self._driver.masker.mask_text
        for each in (binding for binding in used if binding.variable and binding.value is not None):
            if (mask(value), mask(each.value or "")) == (value, each.value):
                self.public[id(each.variable)] = each.value or ""
            else:
                self.public.pop(id(each.variable), None)

    def _value_of(self, step: Step, cell: str | None) -> str:
        if not (isinstance(step, steps.Valued) and step.takes_value):
            return ""
        source = self._secrets.with_source(step)
        if source.command and step.on and cell is None:  # the app sends a code as its page opens
            self._waiter.wait_for(step.on, Want.FIELD, self.timeout_of(step))
        value = self._secrets.value_of(source) if cell is None else cell
        if step.is_secret or step.do == "keypad" or names_a_secret(step.label or ""):
            self._driver.masker.keep_secret(value)
        return value

    def _perform(self, step: Step, given: StepInput) -> Played:
        actions = self.actions
        match step:
            case steps.Launch():
                actions.launch(restart=step.restart)
            case steps.Stop() | steps.Back():
                self._driver.command(Verb.CLEAR if step.do == "clear_data" else Verb(step.do))
            case steps.Wait():
                self._driver.look()
            case steps.HideKeyboard():
                actions.hide_keyboard()
            case steps.Screenshot():
                self._driver.listener.keep_picture(step.name)
            case steps.Background():
                for action in leaving_and_returning(step.do):
                    self._driver.command(action.verb, action.text)
            case steps.Condition():
                self._driver.command(Verb(step.do), UNDO if step.undo else "")
            case steps.Key():
                actions.key(step.key)
            case steps.Tap():
                actions.tap(step, given)
            case steps.Type():
                enter = actions.text_entry.append if step.append else actions.text_entry.type
                enter(step.on, given.value, given.timeout)
            case steps.TypeRandom():
                actions.text_entry.append(step.on, random_text(step), given.timeout)
            case steps.Erase():
                actions.text_entry.erase(step.on, step.characters, given.timeout)
            case steps.Copy():
                self._copied[step.into] = actions.expectations.text_of(step.on, given.timeout)
            case steps.Upload():
                actions.upload(step, given)
            case steps.Swipe():
                actions.swipes.swipe(step, given)
            case steps.Slide():
                actions.swipes.slide(step, given)
            case steps.Keypad():
                actions.keypad(step, given)
            case steps.Open():
                self._driver.command(Verb.OPEN, given.value)
            case steps.Dropdown():
                actions.choose(step.on, given)
            case steps.Scroll():
                actions.swipes.scroll(step, given)
            case steps.ScrollTo():
                actions.swipes.scroll_to(step, given)
            case steps.Expect():
                actions.expectations.expect(step, given)
            case steps.ConditionalClick():
                return self._click_while_shown(step, given)
            case steps.If():
                return self._if(step, given)
            case steps.Repeat():
                return self._repeat(step, given)
            case steps.Run():
                return self._run(step)
            case _:
                assert_never(step)
        return Played()

    def _if(self, step: steps.If, given: StepInput) -> Played:
        if not self._holds(step.on, given, is_absent=step.absent):
            return Played(
                Verdict.SKIPPED, f"{step.on} {'showed' if step.absent else 'did not show'}"
            )
        self._play_inner(step)
        return Played()

    def _repeat(self, step: steps.Repeat, given: StepInput) -> Played:
        for rounds in range(step.times or _MOST_ROUNDS):
            if step.on and not self._holds(step.on, given, is_absent=step.absent):
                return Played(note=f"repeated {counted(rounds, 'time')}")
            self._play_inner(step, f"in round {rounds + 1}, ")
        if step.times is None:
            raise StepFailed(f"it had not ended after {_MOST_ROUNDS} rounds. Give times for more")
        return Played()

    def _run(self, step: steps.Run) -> Played:
        was_logged_in = self.has_submitted_secret
        for retry in count():
            try:
                with self._scope.inside(step):
                    self._play_inner(step)
                break
            except StepFailed as failure:
                # Another try at a login could lock the account.
                has_tried_login = self.has_submitted_secret and not was_logged_in
                if retry == step.retries or isinstance(failure, AppFailed) or has_tried_login:
                    raise
                log.info("Trying again, since %s", failure)
        return Played(note=f"passed at try {retry + 1}" if retry else "")

    def _holds(self, condition: Target, given: StepInput, *, is_absent: bool) -> bool:
        """Wait for a target to show. One that is to be absent is given no time to come or to go."""
        if is_absent:
            return self._waiter.now(condition, Want.CONTROL) is None
        try:
            self._waiter.wait_for(condition, Want.CONTROL, given.timeout)
        except Missing:
            return False
        return True

    def _play_inner(self, step: steps.Block, when: str = "") -> None:
        for number, inner in enumerate(step.then, start=1):
            self._driver.listener.on_tick()
            if (played := self._play(inner)).verdict is Verdict.FAILED:
                failure = AppFailed if played.is_apps_fault else StepFailed
                raise failure(f"{when}its step {number}, {inner}: {played.note}")

    def _click_while_shown(self, step: steps.ConditionalClick, given: StepInput) -> Played:
        defaults = self._flow.conditional_defaults
        timeout = defaults.timeout_seconds if step.timeout_seconds is None else step.timeout_seconds
        usual = self.timeout_of(step.model_copy(update={"timeout_seconds": None}))
        given = replace(given, timeout=usual)
        filled = given.value if step.interaction == "input" else None

        def scan() -> tuple[object, Target | None]:
            term = self._showing(step.terms or defaults.terms, unless_holding=filled)
            nodes = self._driver.screen.nodes
            return [(without_times(n.text), n.description, n.checked) for n in nodes], term

        def click(term: Target, count: int) -> None:
            log.info("Conditional %s on %s (#%d)", step.interaction, term, count)
            if step.interaction == "dropdown":
                self.actions.choose(term, given)
            elif step.interaction == "input":
                self.actions.text_entry.type(term, given.value, given.timeout)
            else:
                self._waiter.touch(Verb.TAP, term, 0)

        def click_if_still_there(term: Target, count: int) -> bool:
            before = self._driver.inputs
            try:
                click(term, count)
            except Missing:
                if step.interaction != "click" and self._driver.inputs > before:
                    raise
                return False
            return True

        result = keep_clicking(
            scan,
            click_if_still_there,
            now=self._driver.clock.now,
            sleep=self._driver.sleep,
            timeout=timeout,
            interval=step.poll_interval_ms / 1000,
            max_clicks=step.max_clicks,
        )
        if result.timed_out:
            ending = f"nothing more for {timeout:g} s"
        else:
            is_full = result.clicks == step.max_clicks
            ending = "that is max_clicks" if is_full else "the last three changed nothing"
        return Played(note=f"clicked {result.clicks} times; {ending}", clicks=result)

    def _auto_detect(self, played: Played) -> Played:
        term = self._showing(self._flow.conditional_defaults.terms)
        if term is None:
            return played
        try:
            self._waiter.touch(Verb.TAP, term, 0)
        except Missing:
            return played
        log.warning("Auto-detect clicked %s", term)
        note = "; ".join(filter(None, [played.note, f"auto-detect clicked {term}"]))
        return replace(played, note=note)

    def _showing(self, terms: Sequence[str], unless_holding: str | None = None) -> Target | None:
        """Return a target for the first of these whole labels that is on the screen."""
        want = Want.CONTROL if unless_holding is None else Want.FIELD
        for by_sight in (False, True):
            for target in (Target(text=term) for term in terms):
                found = self._waiter.now(target, want, by_sight=by_sight)
                if found and found.node.enabled:
                    is_filled = found.node.role is Role.FIELD and found.node.text == unless_holding
                    if not is_filled:
                        return target
        return None
