"""The events that a run sends to the plugins' listeners."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from tapwalk.store.records import Finding, Result, Screen
from tapwalk.ui.action import Verb


@dataclass(frozen=True, slots=True)
class RunStarted:
    """A run of `app` has started, or has been resumed, in `folder`."""

    folder: Path
    app: str


@dataclass(frozen=True, slots=True)
class ScreenFound:
    """An exploration has reached `screen` for the first time."""

    screen: Screen


@dataclass(frozen=True, slots=True)
class ActionDone:
    """An action of an exploration has a result.

    It is sent again with the same `number` if a late effect corrects the `result`. `verb` and
    `label` say what was done, and `screen` is the id of the screen that it was done on.
    """

    number: int
    verb: Verb
    label: str
    screen: str
    result: Result


@dataclass(frozen=True, slots=True)
class FindingMade:
    """A problem has occurred. This is sent at each occurrence, with its `finding` so far."""

    finding: Finding


@dataclass(frozen=True, slots=True)
class RunEnded:
    """A run has ended with this `outcome` and `exit_status`. Its outputs are in `folder`."""

    folder: Path
    outcome: str
    exit_status: int


Event = RunStarted | ScreenFound | ActionDone | FindingMade | RunEnded
