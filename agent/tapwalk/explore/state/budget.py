"""The limits that `--max-actions` and `--max-minutes` set."""

from __future__ import annotations

import math
import time

from tapwalk.drive.findings import FindingLog
from tapwalk.explore.state.action_log import ActionLog
from tapwalk.settings.loader import Settings
from tapwalk.settings.tables import ExploreSettings, FindingSettings

_REPLAYS_OF_A_FINDING = 6  # that are kept room for: to confirm it, and to begin to shrink it
_INPUTS_AROUND_A_REPLAY = 4  # such as a stop, and the answer to a permission dialog
_SLOWER_THAN_EXPLORING = 3  # a replay has more launches and waits
_LARGEST_RESERVE = 0.5
_LARGEST_RESERVE_FOR_NO_FINDING = 0.1
_STEPS_OF_A_USUAL_FLOW = 6


class Budget:
    """Says whether the run may send another action. It counts over all devices and resumes.

    Exploring stops early enough to replay the findings, and to put back what probes have changed.
    `owed` holds the actions that each device needs for that. What the replays leave over is spent
    on exploring again.
    """

    def __init__(
        self,
        settings: Settings,
        seconds_before: float,
        actions: ActionLog,
        findings: FindingLog,
        login_steps: int,
    ) -> None:
        self._overhead = _INPUTS_AROUND_A_REPLAY + login_steps
        self._limits = settings[ExploreSettings]
        self._will_replay = settings[FindingSettings].replay
        self._started_at = time.monotonic() - seconds_before
        self._actions = actions
        self._findings = findings
        self.owed: dict[int, int] = {}

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started_at

    @property
    def is_limited(self) -> bool:
        return self._limits.max_actions is not None or self._limits.max_minutes is not None

    @property
    def is_out_of_time(self) -> bool:
        return self.seconds >= (self._limits.max_minutes or math.inf) * 60

    def spent(self, reserve: int = 0) -> str | None:
        """Return a phrase that names the spent limit, or None if there is budget left.

        `reserve` is a number of actions that must be left over.
        """
        actions, minutes, sent = (
            self._limits.max_actions,
            self._limits.max_minutes,
            self._actions.count,
        )
        if actions is not None and sent + reserve >= actions:
            return f"its budget of {actions} actions is spent"
        if minutes is None:
            return None
        needed = reserve * _SLOWER_THAN_EXPLORING * self.seconds / max(sent, 1)
        is_over = self.seconds + min(needed, minutes * 60 * _LARGEST_RESERVE) >= minutes * 60
        return f"its budget of {minutes:g} minutes is spent" if is_over else None

    def for_replays(self) -> int:
        """Return the actions to keep for replays, with room for one finding that is yet to come."""
        if not (self.is_limited and self._will_replay):
            return 0
        actions = self._limits.max_actions or math.inf
        once = sum(len(each.steps) + self._overhead for each in self._findings.unfinished())
        known = max(once, min(once * _REPLAYS_OF_A_FINDING, actions * _LARGEST_RESERVE))
        to_come = _STEPS_OF_A_USUAL_FLOW + self._overhead
        return int(known) + to_come * (to_come <= actions * _LARGEST_RESERVE_FOR_NO_FINDING)
