"""Keeps a play from trying a wrong password for row after row, until the account is locked."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from tapwalk.errors import TapwalkError
from tapwalk.flows.driver import FlowDriver, StepFailed
from tapwalk.flows.format import Keypad, Step
from tapwalk.flows.player import Played, Player
from tapwalk.store.database import Store
from tapwalk.store.records import Play
from tapwalk.ui.identity import identify
from tapwalk.ui.snapshot import WindowKind

_INPUTS_OF_A_LOGIN = 2  # after its secret, such as a tick and a tap


class Lockout:
    """Counts the rows that fail to log in, and stops the play before an account is locked.

    For each row `RowRunner` calls `raise_if_stopped`, `begin_row`, `play` for each step, and
    `end_row`.
    """

    def __init__(
        self, store: Store, most_failures: int, driver: FlowDriver, player: Player
    ) -> None:
        self._store = store
        self._most = most_failures
        self._driver = driver
        self._player = player
        self._play = store.put(replace(store.only(Play), is_barred=False))
        self._failed_account: list[str] | None = None
        self.begin_row()

    def raise_if_stopped(self) -> None:
        if (failures := self._play.failed_logins) >= self._most:
            self._play = self._store.put(replace(self._play, is_barred=True))
            raise TapwalkError(
                f"{failures} rows in a row did not get past the flow's login. It stops so that no "
                f"account is locked. Once that is fixed, resume with "
                f"--set flows.failed_logins={failures + 1}"
            )

    def begin_row(self) -> None:
        self._player.secret_typed_at = None
        self._account: list[str] = []  # the row's cells before its secret
        self._login_screen = ""
        self._has_own_data = False  # a cell after the secret could explain a failure

    def play(self, step: Step, cell: str | None) -> Played:
        if self._player.secret_typed_at is not None:
            self._has_own_data |= cell is not None
            return self._player.play(step, cell, guarded=False)
        # A keypad submits by itself, so note its screen before the step is played.
        screen_before = self._place()[0] if isinstance(step, Keypad) else ""
        played = self._player.play(step, cell, guarded=False)
        if self._player.secret_typed_at is not None:
            self._login_screen = screen_before or self._place()[0]
        elif cell:
            self._account.append(cell)
        return played

    def end_row(self, *, has_passed: bool) -> None:
        failures = self._play.failed_logins
        if not has_passed and self._player.secret_typed_at is None:
            return  # it did not get as far as the login
        if has_passed or not self._was_turned_down():
            failures = 0
        else:
            failures = failures + 1 if self._failed_account in (None, self._account) else 1
            self._failed_account = self._account
        if failures != self._play.failed_logins:
            self._play = self._store.put(replace(self._play, failed_logins=failures))

    def _is_far_past_secret(self) -> bool:
        """Each flow of a folder has its own reasons to fail, once it is some way past its login."""
        since = self._driver.inputs - (self._player.secret_typed_at or 0)
        return self._play.is_of_folder and since > _INPUTS_OF_A_LOGIN

    def _was_turned_down(self) -> bool:
        screen, is_dialog = self._place()
        if self._is_far_past_secret():
            return screen == self._login_screen
        is_in_doubt = is_dialog or screen == self._login_screen or not self._has_own_data
        return self._player.has_submitted_secret and is_in_doubt

    def _place(self) -> tuple[str, bool]:
        with suppress(StepFailed):
            shown = self._driver.shown
            return identify(shown).id, bool(shown.front and shown.front.kind is WindowKind.POPUP)
        return "", False
