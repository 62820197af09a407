"""What an oracle is given, and what it returns."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from tapwalk.device.protocol import Problem
from tapwalk.ui.action import Action
from tapwalk.ui.snapshot import Snapshot


@dataclass(frozen=True)
class Observation:
    """What happened on one device between two settled looks.

    The snapshots are masked. `toasts` and `log` ask the device on their first call only, so a step
    costs nothing more if no oracle needs them.
    """

    before: Snapshot | None  # None at the first look
    action: Action | None  # None if no input is known to have landed since `before`
    after: Snapshot
    device_problems: Sequence[Problem]
    toasts: Callable[[], list[str]]
    log: Callable[[], list[str]]


class Oracle(Protocol):
    """Judges each step while exploring, playing and replaying.

    Each device has its own instances, because they are called outside the run's lock.
    """

    def check(self, step: Observation) -> Iterable[Problem]:
        """Yield what went wrong. Each problem becomes a finding, with a flow that is replayed."""
