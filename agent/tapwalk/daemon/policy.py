"""How many jobs the daemon runs at once, and how long it waits for them."""

from __future__ import annotations

import os
from dataclasses import dataclass

from tapwalk.errors import InputError

GRACE_SECONDS = 60
"""For a worker that was told to stop, to finish its step and write its outputs."""
_LONGEST_BACKOFF_SECONDS = 300


@dataclass(frozen=True)
class Policy:
    """The daemon's own options, which `Supervisor` follows."""

    virtual_jobs: int = os.cpu_count() or 1
    restarts: int = 8
    backoff_seconds: float = 2
    stuck_seconds: float = 600  # An install says nothing for minutes.

    def __post_init__(self) -> None:
        if not (self.backoff_seconds > 0 and self.stuck_seconds > 0):
            raise InputError("A time must be a number of seconds above 0.")

    def backoff(self, setbacks: int) -> float:
        """Return the seconds to wait after so many setbacks in a row."""
        return min(self.backoff_seconds * 2.0 ** min(setbacks - 1, 30), _LONGEST_BACKOFF_SECONDS)
