"""Plays one step of a flow, with its value, its delays and whatever the flow clicks by itself."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import assert_never

from tapwalk.flows import format as steps
from tapwalk.flows.driver import AppFailed, FlowDriver, StepFailed
from tapwalk.flows.finder import Want
from tapwalk.flows.format import Flow, Step, Target
from tapwalk.flows.secrets import Secrets
from tapwalk.flows.step_actions import StepActions, StepInput
from tapwalk.flows.target_waiter import Missing
from tapwalk.flows.text_entry import names_a_secret
from tapwalk.settings.tables import FlowSettings
from tapwalk.store.records import Verdict
from tapwalk.ui.action import UNDO, Verb, leaving_and_returning
from tapwalk.ui.node import Role
from tapwalk.ui.text import without_times
from tapwalk.vision.polling import ClickResult, keep_clicking

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Played:
    """The result of one step."""

    verdict: Verdict = Verdict.PASSED
    note: str = ""
    clicks: ClickResult | None = None


class Player:
    """Plays the steps of one flow on a `FlowDriver`, one `play` call for each.

    It fetches each step's value, applies the delays, and tracks which values turned out to be
    secret.
    """

    def __init__(self, driver: FlowDriver, flow: Flow, secrets: Secrets) -> None:
        self._driver = driver
        self._flow = flow
        self._secrets = secrets
        self.actions = StepActions(driver)
        self._waiter = self.actions.waiter
        self.public: set[int] = set()  # by id(): steps whose value has proved to be no secret
        self.secret_typed_at: int | None = None  # the driver's count of inputs at that moment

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
            return Played(Verdict.FAILED, str(failure))
        return played

    def timeout_of(self, step: Step) -> float:
        if step.timeout_seconds is not None:
            return step.timeout_seconds
        settings = self._driver.settings[FlowSettings]
        usual = self._flow.timeout_seconds
        usual = settings.timeout_s if usual is None else usual
        is_in_doubt = step.optional or isinstance(step, steps.If)
        return min(usual, settings.optional_timeout_s) if is_in_doubt else usual

    def _attempt(self, step: Step, cell: str | None) -> Played:
        masker = self._driver.masker
        try:
            value = self._value_of(step, cell)
            played = self._perform(step, StepInput(value, self.timeout_of(step)))
        except StepFailed as failure:
            if isinstance(failure, AppFailed) or not step.optional:
                raise
            return Played(Verdict.SKIPPED, str(failure))
        if masker.is_secret(value):
            self.public.discard(id(step))
            if self.secret_typed_at is None:
                # The last key of a keypad submits, with no button.
                self.secret_typed_at = self._driver.inputs - isinstance(step, steps.Keypad)
        elif masker.mask_text(value) != value:
            self.public.discard(id(step))
        elif value.strip():  # an empty one proves nothing
            self.public.add(id(step))
        return played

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
                self._driver.command(Verb(step.do))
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
                actions.text_entry.type(step.on, given.value, given.timeout)
            case steps.Keypad():
                actions.keypad(step, given)
            case steps.Open():
                self._driver.command(Verb.OPEN, given.value)
            case steps.Dropdown():
                actions.choose(step.on, given)
            case steps.Scroll():
                actions.scroll(step, given)
            case steps.ScrollTo():
                actions.scroll_to(step, given)
            case steps.Expect():
                actions.expect(step, given)
            case steps.ConditionalClick():
                return self._click_while_shown(step, given)
            case steps.If():
                return self._if(step, given)
            case _:
                assert_never(step)
        return Played()

    def _if(self, step: steps.If, given: StepInput) -> Played:
        try:
            self._waiter.wait_for(step.on, Want.CONTROL, given.timeout)
        except Missing:
            return Played(Verdict.SKIPPED, f"{step.on} did not show")
        for number, inner in enumerate(step.then, start=1):
            if (played := self._play(inner)).verdict is Verdict.FAILED:
                raise StepFailed(f"its step {number}, {inner}: {played.note}")
        return Played()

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
