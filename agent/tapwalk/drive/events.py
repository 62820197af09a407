"""What a listener hears of a run."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from tapwalk.store.records import Finding, Result, Screen
from tapwalk.ui.action import Verb


@dataclass(frozen=True, slots=True)
class RunStarted:
    """Also when it is resumed."""

    folder: Path
    app: str


@dataclass(frozen=True, slots=True)
class ScreenFound:
    screen: Screen


@dataclass(frozen=True, slots=True)
class ActionDone:
    """One of an exploration's. It comes again with the same number if a late effect corrects it."""

    number: int
    verb: Verb
    label: str
    screen: str
    result: Result


@dataclass(frozen=True, slots=True)
class FindingMade:
    """At each occurrence."""

    finding: Finding


@dataclass(frozen=True, slots=True)
class RunEnded:
    """Its outputs are written by now."""

    folder: Path
    outcome: str
    exit_status: int


Event = RunStarted | ScreenFound | ActionDone | FindingMade | RunEnded
