"""Waiting until the screen has come to rest."""

from __future__ import annotations

from collections import deque

from tapwalk.device.clock import Clock
from tapwalk.device.protocol import Device
from tapwalk.settings import Settings, SettleSettings
from tapwalk.ui.identity import identify
from tapwalk.ui.snapshot import Snapshot, WindowKind

# A slow phone can pass the deadline in one dump, and one dump proves nothing.
_FEWEST_DUMPS = 4
_FEWEST_REACTIONS = 5
_FIRST_QUIET_S = 1.0
_MOST_POSES = 20_000

_INSTANT = {
    "steady_ms": 0,
    "min_quiet_ms": 0,
    "max_quiet_ms": 0,
    "deadline_ms": 500,
    "launch_ms": 5000,
}


class Patience:
    """How long an unchanged screen is watched before an action is taken to have done nothing."""

    def __init__(self, settings: SettleSettings) -> None:
        self._least = settings.min_quiet_ms / 1000
        self._most = settings.max_quiet_ms / 1000
        self._reactions: deque[float] = deque(maxlen=40)

    def note_reaction(self, seconds: float) -> None:
        self._reactions.append(seconds)

    @property
    def quiet(self) -> float:
        """Twice the slowest recent reaction but one, which may have been a fluke."""
        wanted = _FIRST_QUIET_S
        if len(self._reactions) >= _FEWEST_REACTIONS:
            wanted = 2 * sorted(self._reactions)[-2]
        return min(max(wanted, self._least), self._most)


class Settler:
    def __init__(self, device: Device, settings: Settings, clock: Clock | None = None) -> None:
        self._device = device
        self._settings = waits = settings[SettleSettings]
        if device.info.is_instant:
            self._settings = waits.model_copy(
                update=_INSTANT | waits.model_dump(exclude_unset=True)
            )
        self._clock = clock or Clock()
        self.patience = Patience(self._settings)
        self._whole: set[str] = set()  # poses that were seen at rest
        self._restless: set[str] = set()  # screens and poses that outlasted the deadline
        self._unanswered: tuple[str, float] | None = None  # a pose, and when it was acted on

    def look(self) -> Snapshot:
        """The settled screen, when no action has just been sent."""
        snapshot = self._settle(before=None, is_launch=False)
        if self._unanswered and snapshot.pose != self._unanswered[0]:
            self.patience.note_reaction(self._clock.now() - self._unanswered[1])
        self._unanswered = None
        return snapshot

    def after_action(self, before: Snapshot, *, is_launch: bool = False) -> Snapshot:
        sent_at = self._clock.now()
        if self._settings.fixed_ms is not None:
            self._clock.sleep(self._settings.fixed_ms / 1000)
            if (snapshot := self._device.snapshot()).front and not is_launch:
                return snapshot
        snapshot = self._settle(before, is_launch)
        self._unanswered = (before.pose, sent_at) if snapshot.pose == before.pose else None
        return snapshot

    def _settle(self, before: Snapshot | None, is_launch: bool) -> Snapshot:
        start = held_since = self._clock.now()
        deadline_ms = self._settings.launch_ms if is_launch else self._settings.deadline_ms
        shown: Snapshot | None = None
        has_reacted = before is None
        dumps = 0
        while True:
            asked_at = self._clock.now()
            snapshot = self._device.snapshot()
            dumps += 1
            is_held = shown is not None and snapshot.pose == shown.pose
            if snapshot.front is not None:
                if not is_held:
                    held_since = asked_at
                shown = snapshot
                if not has_reacted and before is not None and snapshot.pose != before.pose:
                    has_reacted = True
                    if not is_launch:
                        self.patience.note_reaction(asked_at - start)
                has_waited = has_reacted or asked_at - start >= self.patience.quiet
                if (
                    is_held
                    and has_waited
                    and self._is_ready(snapshot, asked_at - held_since, is_launch)
                ):
                    self._remember(snapshot)
                    return snapshot
            waited = self._clock.now() - start
            if dumps >= _FEWEST_DUMPS and shown and self._has_had_its_time(shown, waited):
                return shown
            if dumps >= _FEWEST_DUMPS and waited >= deadline_ms / 1000:
                if shown is not None:
                    self._restless.add(shown.pose if is_held else identify(shown).id)
                return shown or snapshot

    def _is_ready(self, snapshot: Snapshot, held_for: float, is_launch: bool) -> bool:
        if snapshot.pose in self._restless:
            return True
        has_controls = any(node.takes_touch or node.scrollable for node in snapshot.nodes)
        if snapshot.is_busy or (is_launch and snapshot.in_app and not has_controls):
            return False
        if is_launch and snapshot.front and snapshot.front.kind is WindowKind.HOME:
            return held_for >= self.patience.quiet  # the app may not have drawn yet
        if snapshot.pose in self._whole:
            return True
        # Something new may be half drawn, all the more if there is nothing on it to operate.
        return held_for >= max(
            self._settings.steady_ms / 1000, self.patience.quiet * (not has_controls)
        )

    def _has_had_its_time(self, snapshot: Snapshot, waited: float) -> bool:
        """A screen that never rests is waited for in full only once."""
        is_overdue = bool(self._restless) and waited >= self.patience.quiet
        return is_overdue and not snapshot.is_busy and identify(snapshot).id in self._restless

    def _remember(self, snapshot: Snapshot) -> None:
        if len(self._whole) >= _MOST_POSES:
            self._whole.clear()
        self._whole.add(snapshot.pose)
