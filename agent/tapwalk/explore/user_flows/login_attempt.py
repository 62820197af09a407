"""Plays a `--before` flow once, and judges whether the app accepted the login."""

from __future__ import annotations

import logging
from collections import deque

from tapwalk.drive.guard import harms
from tapwalk.drive.guard.dialogs import DialogContext
from tapwalk.explore.user_flows.handlers import HandlerPlayer
from tapwalk.explore.user_flows.logins import Logins
from tapwalk.flows import format as steps
from tapwalk.flows.driver import FlowDriver, StepFailed
from tapwalk.flows.player import Played, Player
from tapwalk.store.records import Verdict
from tapwalk.ui import layout, vocabulary
from tapwalk.ui.action import Verb
from tapwalk.ui.identity import identify
from tapwalk.ui.snapshot import Snapshot, WindowKind
from tapwalk.ui.text import one_line

log = logging.getLogger(__name__)

_CONTROLS_OF_A_NOTICE = 3


class LoginAttempt:
    """One try at a `--before` flow, which keeps the flow's count of failures up to date.

    `LoginRunner` and `Replayer` call `advance` until it returns True. Unless `failure` is set by
    then, they call `confirm` on the screens that follow.
    """

    def __init__(
        self, logins: Logins, name: str, driver: FlowDriver, popups: HandlerPlayer
    ) -> None:
        """Begin a try. Raises `Barred` if the flow has failed too often."""
        logins.require_unbarred(name)
        logins.note_try(name)
        log.info("Playing %s", name)
        self.name = name
        self.failure: str | None = None
        self._logins = logins
        self._driver = driver
        self._popups = popups
        self._before = before = logins.flows[name]
        self._player = Player(driver, before.flow, logins.secrets)
        self._ahead = deque(before.steps)
        self._screen = identify(driver.shown).id
        self._together = max(len(before.showing(driver.shown)), 1)
        self._is_counted = False

    def note_input(self, verb: Verb) -> None:
        """Record the try as in doubt before its first tap or key, since the app may count it."""
        if verb is not Verb.TYPE or not self._ahead:
            self._count()

    def advance(self) -> bool:
        """Play the next step. Return True once the flow has ended, whether or not it passed."""
        step = self._ahead.popleft()
        played = self._play(step)
        if played.verdict is Verdict.FAILED:
            number = len(self._before.flow.steps) - len(self._ahead)
            self._fail(f"step {number}, {step}: {played.note.rstrip('.')}")
        elif self._ahead:
            return False
        elif refusal := self._refusal(step):
            self._count()
            self._fail(refusal)
        else:
            self._count()
            self._logins.update(self.name, step=self._before.as_one_step(self._player.public))
        return True

    def confirm(self, shown: Snapshot, *, trusting: bool = False) -> bool:
        """Count the login as passed, and return True, if a page beyond the login is showing.

        A dialog proves nothing, unless the flow ends in an `expect` step or the caller is
        `trusting`.
        """
        front, login = shown.front, self._logins.records[self.name]
        if not shown.in_app or front is None or self._is_still_due(shown):
            return False
        is_vouched_for = trusting or self._before.ends_in_expect
        if front.kind is WindowKind.POPUP and not is_vouched_for:
            return False
        self._logins.update(
            self.name,
            passes=login.passes + 1,
            in_doubt=0,
            passed_on=tuple(dict.fromkeys([*login.passed_on, self._screen])),
            together=min(self._together, login.together) if login.passes else self._together,
        )
        return True

    def _play(self, step: steps.Step) -> Played:
        try:
            self._popups.close_popups(step)
        except StepFailed as failure:
            return Played(Verdict.FAILED, str(failure))
        self._popups.note_progress()
        return self._player.play(step, guarded=False)

    def _refusal(self, last: steps.Step) -> str | None:
        try:
            for _ in self._player.actions.waiter.looks(self._player.timeout_of(last)):
                if not self._is_still_due(self._driver.shown):
                    is_vouched_for = self._before.ends_in_expect
                    return None if is_vouched_for else _turned_down(self._driver.shown)
        except StepFailed as failure:
            return str(failure)
        return (
            "its first target, or the field for its secret, was still showing after its last step"
        )

    def _is_still_due(self, shown: Snapshot) -> bool:
        return len(self._before.showing(shown)) >= self._together or (
            not self._before.ends_in_expect and self._before.asks_for_secret(shown)
        )

    def _count(self) -> None:
        if not self._is_counted:
            self._is_counted = True
            self._logins.update(self.name, in_doubt=self._logins.records[self.name].in_doubt + 1)

    def _fail(self, why: str) -> None:
        log.warning("%s failed: %s", self.name, why)
        self.failure = why
        if identify(self._driver.shown).id != self._screen:
            self._count()  # a field can submit by itself once it is full
        login = self._logins.update(self.name, why=why)
        if self._is_counted:
            self._logins.update(self.name, refusals=login.refusals + 1, in_doubt=login.in_doubt - 1)
        else:
            self._logins.update(self.name, failed_on=(*login.failed_on, self._screen))


def _turned_down(shown: Snapshot) -> str | None:
    """Return what the app said, if a notice over the login says that it failed."""
    if shown.front is None or sum(map(layout.is_control, shown.nodes)) > _CONTROLS_OF_A_NOTICE:
        return None
    refusals = (node.wording for node in shown.nodes if vocabulary.TURNED_DOWN.find(node.wording))
    # A page behind the login can speak of failures too, such as "0 builds failed".
    is_dialog = DialogContext(shown.front).is_dialog
    said = next((text for text in refusals if is_dialog or _is_about_logins(text)), None)
    return said and f'the app said "{one_line(said)}"'


def _is_about_logins(text: str) -> bool:
    return any(topic.find(text) for topic in (harms.SECRETS, harms.USER_NAME, harms.SIGN_IN))
