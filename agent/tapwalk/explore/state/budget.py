"""The limits that `--max-actions` and `--max-minutes` set."""

from __future__ import annotations

import time

from tapwalk.drive.findings import FindingLog
from tapwalk.explore.state.action_log import ActionLog
from tapwalk.settings.loader import Settings
from tapwalk.settings.tables import ExploreSettings, FindingSettings

_SECONDS_FOR_A_REPLAY = 120
_LARGEST_SHARE_FOR_REPLAYS = 0.1


class Budget:
    """Says whether the run may send another action. It counts over all devices and resumes."""

    def __init__(
        self, settings: Settings, seconds_before: float, actions: ActionLog, findings: FindingLog
    ) -> None:
        self._limits = settings[ExploreSettings]
        self._will_replay = settings[FindingSettings].replay
        self._started_at = time.monotonic() - seconds_before
        self._actions = actions
        self._findings = findings

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._started_at

    def spent(self, *, sparing_replays: bool = False) -> str | None:
        """Return a phrase that names the spent limit, or None if there is budget left.

        With `sparing_replays`, time counts as spent early enough to replay the findings.
        """
        actions, minutes = self._limits.max_actions, self._limits.max_minutes
        if actions is not None and self._actions.count >= actions:
            return f"its budget of {actions} actions is spent"
        if minutes is None:
            return None
        replays = len(self._findings.unverified()) if sparing_replays and self._will_replay else 0
        spared = min(replays * _SECONDS_FOR_A_REPLAY, minutes * 60 * _LARGEST_SHARE_FOR_REPLAYS)
        is_over = self.seconds >= minutes * 60 - spared
        return f"its budget of {minutes:g} minutes is spent" if is_over else None
