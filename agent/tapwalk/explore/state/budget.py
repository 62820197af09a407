"""The run's budget of actions and time."""

from tapwalk.explore.state.run_state import RunState
from tapwalk.settings.tables import ExploreSettings, FindingSettings

_SECONDS_FOR_A_CHECK = 120
_MOST_TIME_FOR_CHECKS = 0.1


def share_for_checks(state: RunState) -> float:
    """The share of `--max-minutes` that exploring leaves for the findings it has made."""
    minutes = state.settings[ExploreSettings].max_minutes
    if minutes is None or not state.settings[FindingSettings].replay:
        return 0
    unchecked = sum(finding.reproduced is None for finding in state.findings.values())
    return min(unchecked * _SECONDS_FOR_A_CHECK / (minutes * 60), _MOST_TIME_FOR_CHECKS)
