"""Gets back into the app, one action at a time."""

from __future__ import annotations

from itertools import takewhile

from tapwalk.drive.guard import permissions
from tapwalk.errors import TapwalkError
from tapwalk.explore.work.planned_action import PlannedAction
from tapwalk.settings.tables import PermissionSettings
from tapwalk.store.records import Purpose
from tapwalk.ui.action import Action, Verb
from tapwalk.ui.node import Node
from tapwalk.ui.snapshot import Prompt, Snapshot, WindowKind
from tapwalk.ui.text import one_line

MOST_BACKS = 3
MOST_LAUNCHES = 4
MOST_WAKES = 3


class Recovery:
    """One attempt to get back into the app: three BACKs, a launch, then a stop and a launch.

    `Explorer` asks `next_step` while the app is not in front, and starts a new attempt once it is.
    It also answers the system's dialogs, and raises `TapwalkError` when nothing works.
    """

    def __init__(self, app: str, policy: PermissionSettings, *, may_clear: bool) -> None:
        self._app = app
        self._policy = policy
        self._may_clear = may_clear  # what a probe has saved can make the app die at every launch
        self._taken: list[Verb] = []
        self._denied: str | None = None  # the latest permission that this attempt has denied
        self.fault: str | None = None  # the app's latest crash or freeze during this attempt

    def note_attempt(self, verb: Verb) -> None:
        self._taken.append(verb)

    def next_step(self, snapshot: Snapshot) -> PlannedAction:
        window = snapshot.front
        kind = window.kind if window else None
        is_dark = kind is WindowKind.LOCK or (kind is None and not self.fault)
        if is_dark and _since(Verb.LAUNCH, self._taken).count(Verb.WAKE) < MOST_WAKES:
            return _plain(Verb.WAKE)
        if kind is WindowKind.LOCK:
            if Verb.BACK not in _since(Verb.WAKE, self._taken):
                return _plain(Verb.BACK)  # it may be a shade that nothing else closes
            raise TapwalkError("The phone is locked. Unlock it, and turn its screen lock off.")
        if window and window.prompt and (planned := self._answer(window.kind, window.prompt)):
            return planned
        has_launched = Verb.LAUNCH in self._taken
        if kind is not WindowKind.HOME and self._taken[-1:] != [Verb.STOP]:
            if window and _since(Verb.LAUNCH, self._taken).count(Verb.BACK) < MOST_BACKS:
                return _plain(Verb.BACK)
            if has_launched or not window:
                return _plain(Verb.STOP)  # another app's page can sit on top of this app's task
        is_dying = self.fault and self._taken.count(Verb.LAUNCH) >= MOST_LAUNCHES // 2
        if is_dying and self._may_clear and Verb.CLEAR not in self._taken:
            return _plain(Verb.CLEAR)
        if self._taken.count(Verb.LAUNCH) >= MOST_LAUNCHES:
            raise TapwalkError(self._why_not(snapshot))
        return _plain(Verb.LAUNCH)

    def _answer(self, kind: WindowKind, prompt: Prompt) -> PlannedAction | None:
        if self._taken.count(Verb.TAP) >= permissions.MOST_PROMPTS:
            return None
        if kind is WindowKind.PERMISSION:
            answer = permissions.answer(prompt, self._policy)
            self._denied = self._denied if answer.allows else answer.topic
            return _tap(answer.button, str(answer))
        if kind is WindowKind.PICKER:
            return _tap(prompt.accept, "")
        # A dialog about another app is waited out, not acted on.
        return _tap(prompt.accept if self.fault else prompt.decline or prompt.accept, "")

    def _why_not(self, snapshot: Snapshot) -> str:
        if self.fault:
            return f"{self._app} dies at every launch ({MOST_LAUNCHES} tries): {self.fault}"
        if self._denied:
            return (
                f"{self._app} does not open, as the policy has denied {self._denied}. If it may "
                "have that permission, add it to permissions.allow."
            )
        showing = snapshot.front.package if snapshot.front else "nothing"
        return (
            f"{self._app} does not stay in front after a launch ({MOST_LAUNCHES} tries): "
            f"{showing} is showing instead."
        )


def _since(verb: Verb, taken: list[Verb]) -> list[Verb]:
    return list(takewhile(lambda other: other is not verb, reversed(taken)))


def _plain(verb: Verb) -> PlannedAction:
    return PlannedAction(Action(verb), Purpose.RECOVER)


def _tap(button: Node | None, note: str) -> PlannedAction | None:
    if button is None:
        return None
    tap = Action(Verb.TAP, button)
    return PlannedAction(tap, Purpose.RECOVER, one_line(button.label), note=note)
