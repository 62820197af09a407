"""Waits until the screen has stopped changing."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable

from tapwalk.device.clock import CLOCK, Clock
from tapwalk.device.protocol import Device
from tapwalk.settings.loader import Settings
from tapwalk.settings.tables import SettleSettings
from tapwalk.ui.identity import identify
from tapwalk.ui.node import Role
from tapwalk.ui.snapshot import Owner, Snapshot, WindowKind

# A slow phone can pass the deadline in one dump, and one dump proves nothing.
_FEWEST_DUMPS = 4
_FEWEST_REACTIONS = 2
_REACTIONS_TO_SPOT_A_FLUKE = 10
_FIRST_SHARE_OF_MOST = 1 / 3  # until the app has been seen to react
_WORDS_OF_A_LOGO = 2
_MOST_POSES = 20_000
_ROUNDING_S = 1e-6

_INSTANT = {
    "steady_ms": 0,
    "min_quiet_ms": 0,
    "max_quiet_ms": 0,
    "deadline_ms": 500,
    "launch_ms": 5000,
}


class Patience:
    """Learns how long to watch an unchanged screen before concluding that an action did nothing."""

    def __init__(self, settings: SettleSettings) -> None:
        self._least = settings.min_quiet_ms / 1000
        self._most = settings.max_quiet_ms / 1000
        self._reactions: deque[float] = deque(maxlen=40)

    def note_reaction(self, seconds: float) -> None:
        self._reactions.append(seconds)

    @property
    def quiet(self) -> float:
        """Twice the slowest recent reaction, leaving out one that may have been a fluke."""
        reactions = sorted(self._reactions)
        if len(reactions) >= _REACTIONS_TO_SPOT_A_FLUKE:
            reactions.pop()
        is_known = len(reactions) >= _FEWEST_REACTIONS
        wanted = 2 * reactions[-1] if is_known else self._most * _FIRST_SHARE_OF_MOST
        return min(max(wanted, self._least), self._most)


class Settler:
    """Takes snapshots of one device until the screen is settled, or a deadline has passed.

    Call `after_action` once after each input, and `look` at any other time. It learns how fast the
    app reacts, so keep one instance for each device. `before_last` is called with the latest
    snapshot whenever the next one may end the wait.
    """

    def __init__(
        self,
        device: Device,
        settings: Settings,
        clock: Clock = CLOCK,
        before_last: Callable[[Snapshot], None] = lambda shown: None,
    ) -> None:
        self._device = device
        self._before_last = before_last
        waits = settings[SettleSettings]
        defaults = _INSTANT if device.info.is_instant else dict(device.info.waits)
        self._settings = waits.model_copy(update=defaults | waits.model_dump(exclude_unset=True))
        self._clock = clock
        self.patience = Patience(self._settings)
        self._whole: set[str] = set()  # poses that were seen at rest
        self._restless: set[str] = set()  # screens and poses that outlasted the deadline
        self._unanswered: tuple[str, float] | None = None  # a pose, and when it was acted on

    @property
    def late_seconds(self) -> float:
        """How long after an input a crash may still come of it."""
        waits = self._settings
        return (waits.max_quiet_ms if waits.late_ms is None else waits.late_ms) / 1000

    def look(self) -> Snapshot:
        """Return the settled screen, when no action has just been sent."""
        asked_at = self._clock.now()
        snapshot = self._settle(before=None, is_launch=False)
        if self._unanswered and snapshot.pose != self._unanswered[0]:
            self.patience.note_reaction(asked_at - self._unanswered[1])
        self._unanswered = None
        return snapshot

    def after_action(self, before: Snapshot, *, is_launch: bool = False) -> Snapshot:
        """Wait for the effect of an input that was sent on `before`, and return the screen."""
        sent_at = self._clock.now()
        if self._settings.fixed_ms is not None:
            self._clock.sleep(self._settings.fixed_ms / 1000)
            if (snapshot := self._device.snapshot()).front and not (
                is_launch or snapshot.is_between_screens
            ):
                return snapshot
        snapshot = self._settle(before, is_launch)
        self._unanswered = (before.pose, sent_at) if snapshot.pose == before.pose else None
        return snapshot

    def _settle(self, before: Snapshot | None, is_launch: bool) -> Snapshot:
        deadline = (self._settings.launch_ms if is_launch else self._settings.deadline_ms) / 1000
        watch = _Watch(before)
        start = self._clock.now()
        while True:
            asked_at = self._clock.now() - start
            watch.add(self._device.snapshot(), asked_at)
            waited = self._clock.now() - start
            if watch.shown.is_between_screens:
                deadline = max(deadline, waited + self._settings.deadline_ms / 1000)
                continue
            if self._is_settled(watch, is_launch):
                self._note_whole(watch.shown)
                break
            if waited >= deadline and watch.empties >= _FEWEST_DUMPS:
                return Snapshot(None)  # whatever was shown before is too old to act on
            if waited >= deadline and watch.dumps >= _FEWEST_DUMPS and not watch.empties:
                is_still = watch.held_for is not None
                self._restless.add(watch.shown.pose if is_still else identify(watch.shown).id)
                break
            # The dump that ends the wait should start at its end, and not up to a dump later.
            if (left := self._earliest_end(watch) - waited) < waited - asked_at:
                if left > 0:
                    self._clock.sleep(left + _ROUNDING_S)
                if not watch.shown.is_busy:
                    self._before_last(watch.shown)
        if before is not None and watch.reacted_at is not None and not is_launch:
            self.patience.note_reaction(watch.reaction)
        return watch.shown

    def _earliest_end(self, watch: _Watch) -> float:
        """No dump that is asked for before this time can end the wait."""
        if watch.reacted_at is None:
            return self.patience.quiet
        # A transition can look the same in two dumps running.
        return watch.reacted_at + self._settings.steady_ms / 1000

    def _note_whole(self, snapshot: Snapshot) -> None:
        if len(self._whole) >= _MOST_POSES:
            self._whole.clear()
        self._whole.add(snapshot.pose)

    def _is_settled(self, watch: _Watch, is_launch: bool) -> bool:
        shown, quiet = watch.shown, self.patience.quiet
        if watch.empties or watch.asked_at < self._earliest_end(watch):
            return False
        if watch.reacted_at is None:
            return self._is_complete(watch, is_launch)
        if self._restless and watch.asked_at >= quiet and identify(shown).id in self._restless:
            return not shown.is_busy  # a restless screen gets the full deadline only once
        # A pose that was seen at rest earlier in the run needs no second dump.
        is_twice = watch.held_for is not None or (shown.pose in self._whole and shown.in_app)
        return is_twice and self._is_complete(watch, is_launch)

    def _is_complete(self, watch: _Watch, is_launch: bool) -> bool:
        """Whether a screen that is not moving has also finished loading."""
        shown = watch.shown
        if shown.pose in self._restless:
            return True
        if shown.front and not shown.in_app:
            is_asking = shown.front.owner is Owner.SYSTEM or shown.front.kind is WindowKind.PICKER
            if is_asking and shown.is_busy:
                return False
            # The explorer will leave another app anyway, but after a launch ours may still appear.
            return not is_launch or (watch.held_for or 0) >= self.patience.quiet
        if shown.is_busy:
            return False
        controls = [node for node in shown.nodes if node.takes_touch or node.scrollable]
        if shown.pose in self._whole or any(node.role is not Role.SEEN for node in controls):
            return True
        if controls:
            # A word or two read by sight may be a logo.
            is_sparse = is_launch and len(controls) <= _WORDS_OF_A_LOGO
            return not is_sparse or (watch.held_for or 0) >= self._settings.launch_ms / 1000 / 4
        # With nothing to operate it is probably a splash, or a page that is yet to be filled.
        says_when_loading = shown.front is not None and shown.front.place is not None
        return (says_when_loading or not is_launch) and (watch.held_for or 0) >= self.patience.quiet


class _Watch:
    """The snapshots of one wait. Each time is in seconds from its start to a snapshot's request."""

    def __init__(self, before: Snapshot | None) -> None:
        self._before = before
        self._shown_at = 0.0
        self.shown = Snapshot(None)  # the latest that was not empty
        self.empties = 0  # empty snapshots in a row, up to the latest
        self.dumps = 0
        self.asked_at = 0.0
        self.held_for: float | None = None  # None until two dumps are equal
        self.reacted_at: float | None = None
        self.reaction = 0.0

    def add(self, snapshot: Snapshot, asked_at: float) -> None:
        self.empties = 0 if snapshot.front else self.empties + 1
        if snapshot.front:
            self.dumps += 1
            if snapshot.pose == self.shown.pose:
                self.held_for = asked_at - self._shown_at
            else:
                self.held_for, self._shown_at = None, asked_at
            self.shown = snapshot
            if self.reacted_at is None and (not self._before or snapshot.pose != self._before.pose):
                self.reacted_at = asked_at
                self.reaction = (self.asked_at + asked_at) / 2  # it came between two dumps
        self.asked_at = asked_at
