"""Sends the inputs of a flow to a device one at a time, and waits for the screen after each."""

from __future__ import annotations

import logging
import math
from collections.abc import Callable
from typing import TypeVar

from tapwalk.device.clock import CLOCK, Clock
from tapwalk.device.errors import DeviceError, NotDelivered, ReplyLost
from tapwalk.device.protocol import Problem
from tapwalk.drive import inputs
from tapwalk.drive.analysis import ScreenAnalysis
from tapwalk.drive.findings import fault_among
from tapwalk.drive.guard import permissions
from tapwalk.drive.inputs import CheckedInput
from tapwalk.drive.managed_device import ManagedDevice
from tapwalk.drive.progress import TICK_SECONDS
from tapwalk.drive.settle import Settler
from tapwalk.errors import InputError
from tapwalk.settings.loader import Settings
from tapwalk.settings.tables import PermissionSettings
from tapwalk.ui.action import Action, Verb
from tapwalk.ui.snapshot import Snapshot, WindowKind

log = logging.getLogger(__name__)

T = TypeVar("T")


class StepFailed(Exception):
    """A step could not be done. The message says why, and holds no secret."""


class AppFailed(StepFailed):
    """The app crashed or froze, which fails even an optional step."""


class FlowListener:
    """Callbacks that `FlowDriver` makes around each input. Raise from one to abort the flow."""

    def before(self, checked: CheckedInput, label: str) -> None:
        """Called just before an input is sent."""

    def after(self, snapshot: Snapshot) -> None:
        """Called once the screen has settled after that input."""

    def keep_picture(self, name: str) -> None:
        """Called for a `screenshot` step."""

    def on_tick(self) -> None:
        """Called several times a second during a wait, and before each look."""

    def wait_out(self, error: DeviceError) -> list[Problem]:
        """Called when a device call fails. Return to have it retried, or raise to give up.

        Return the app's problems if they are the cause. The step then fails.
        """
        raise error


class FlowDriver:
    """Sends inputs and caches the settled screen for a `Player`, on one device.

    It retries calls that are safe to repeat, and never sends an input twice. Problems collect in
    `problems` until its owner calls `take_problems`.
    """

    def __init__(
        self,
        device: ManagedDevice,
        settings: Settings,
        listener: FlowListener,
        clock: Clock = CLOCK,
    ) -> None:
        self.device = device
        self.masker = device.masker
        self.settings = settings
        self.listener = listener
        self.clock = clock
        self.problems: list[Problem] = []  # until the owner takes them
        self.inputs = 0
        self.is_guarded, self._answers_permissions = True, False
        self._settler = Settler(device, settings, self.clock)
        self._shown: Snapshot | None = None  # None once it may be out of date
        self._sent_at = -math.inf
        self.before_input = Snapshot(None)
        self.reads_toasts = False  # which costs a call at every look
        self.expected_toasts: set[str] = set()  # those of `toasts` that a step has asked for
        self._toasts: list[str] = []
        self._late_toasts = 0  # how many of them are really the last input's
        self._outages = 0
        self._was_in_app = False  # at the latest look

    @property
    def shown(self) -> Snapshot:
        """The settled screen with private text masked. It may be stored or quoted."""
        return self._shown or self.look()

    @property
    def last_seen(self) -> Snapshot | None:
        """As `shown`, but None if the device would have to be asked."""
        return self._shown

    @property
    def screen(self) -> Snapshot:
        """The settled screen without masks. Use it only to find targets."""
        return self.shown.unmasked or self.shown

    def begin_step(self, *, guarded: bool, answers_permissions: bool) -> None:
        """Set the rules for the inputs of the next step. `Player.play` calls this."""
        self.is_guarded, self._answers_permissions = guarded, answers_permissions

    def toasts(self) -> list[str]:
        """Return the toasts since the last input, masked. It needs `reads_toasts`."""
        if self._shown is None:
            self.look()
        return self._toasts[self._late_toasts :]

    def take_problems(self) -> list[Problem]:
        taken, self.problems = self.problems, []
        return taken

    def forget(self) -> None:
        """Drop the cached screen, so that the next use looks again."""
        self._shown = None

    def look(self) -> Snapshot:
        self._record(self._settler.look)
        return self._after_prompts()

    def look_for_late_crash(self, at_least: float = 0) -> None:
        """Look again once the last input has had time to crash the app. Raises `AppFailed`."""
        self.sleep(self._sent_at + max(self._settler.late_seconds, at_least) - self.clock.now())
        self.look()

    def sleep(self, seconds: float) -> None:
        until = self.clock.now() + seconds
        while (left := until - self.clock.now()) > 0:
            self.forget()
            self.listener.on_tick()
            self.clock.sleep(min(left, TICK_SECONDS))

    def rest(self, raise_if_stopped: Callable[[], None] = lambda: None) -> None:
        """Wait while the phone is hot or low on charge.

        Do not call this during a login or a row.
        """
        while pause := self.retrying(self.device.pause_needed):
            raise_if_stopped()
            self.sleep(pause.seconds)

    def check(self, action: Action) -> CheckedInput:
        """Choose where to touch, and ask the guard if it applies. Raises `inputs.Refusal`."""
        if not self.is_guarded:
            return inputs.check(action, self.screen, guard=None)
        analysis = ScreenAnalysis(self.screen, self.settings, self.device.extensions)
        return inputs.check(action, self.screen, analysis.guard)

    def send(self, checked: CheckedInput, label: str = "") -> bool:
        """Send an input once, and wait for its effect. False means that it did not land."""
        has_landed = self._deliver(checked, label)
        self.sleep(self.device.throttle.until_next_input())
        self._after_prompts()
        return has_landed

    def command(self, verb: Verb, text: str = "", label: str = "") -> None:
        """Send an input that needs no target, as soon as the device takes it."""
        while not self.send(CheckedInput(Action(verb, text=text)), label):
            pass

    def retrying(self, call: Callable[[], T]) -> T:
        """Repeat a call that changes nothing until the device answers it."""
        while True:
            try:
                return call()
            except DeviceError as error:
                self._wait_out(error)

    def _deliver(self, checked: CheckedInput, label: str) -> bool:
        before, verb, node = self._shown or Snapshot(None), checked.action.verb, checked.action.node
        self._late_toasts = self.device.count_late_toasts() if self.reads_toasts else 0
        self.before_input = before.unmasked or before
        self.listener.before(checked, label)
        self.inputs += verb.inputs
        self.forget()
        try:
            if not (verb is Verb.TAP and node and inputs.click(self.device, checked)):
                inputs.perform(self.device, checked)
        except (inputs.NotTaken, inputs.TooSlow, InputError) as refusal:
            raise StepFailed(str(refusal)) from None
        except ReplyLost:
            log.info("The answer to that input was lost. It is not sent again.")
        except DeviceError as error:
            if not (isinstance(error, NotDelivered) or verb.is_repeatable):
                raise
            self._wait_out(error)
            self.look()
            return False
        self._sent_at = self.clock.now()
        self._record(lambda: self._settler.after_action(before, is_launch=verb.starts_app), checked)
        return True

    def _record(self, settle: Callable[[], Snapshot], cause: CheckedInput | None = None) -> None:
        self.listener.on_tick()
        outages = self._outages
        self._shown = shown = self.retrying(settle)
        needs_app = not cause.action.verb.is_repeatable if cause else self._was_in_app
        self._was_in_app = shown.in_app
        problems = self.retrying(self.device.problems)
        self.problems += problems
        if cause:
            self._toasts, self.expected_toasts = [], set()
        self._toasts += self.device.latest_toasts() if self.reads_toasts else []
        if cause:
            self.listener.after(shown)
        if (fault := fault_among(problems)) and (not shown.in_app or fault.kind == "anr"):
            raise AppFailed(f"the app {_fate(fault)}")
        is_at_home = shown.front is not None and shown.front.kind is WindowKind.HOME
        if needs_app and is_at_home and self._outages > outages:
            raise DeviceError("An outage closed the app before the result was seen.")

    def _wait_out(self, error: DeviceError) -> None:
        self._outages += 1
        self.forget()
        if problems := self.listener.wait_out(error):
            self.problems += problems
            raise AppFailed(f"the app {_fate(problems[-1])}")

    def _after_prompts(self) -> Snapshot:
        for _ in range(permissions.MOST_PROMPTS):
            if not (self._answers_permissions or Verb.SAMPLE_FILES in self.device.conditions):
                break
            window = self.screen.front
            if window is None or not (
                self._answers_permissions or window.kind is WindowKind.PICKER
            ):
                break
            button = permissions.button_for(window, self.settings[PermissionSettings])
            if button is None:
                break
            log.info('Answered a %s window with "%s"', window.kind, button.label)
            self._deliver(inputs.touch_on(button), button.label)
            self.sleep(self.device.throttle.until_next_input())
        return self.shown


def _fate(problem: Problem) -> str:
    return f"{'froze' if problem.kind == 'anr' else 'failed'}: {problem.error}"
