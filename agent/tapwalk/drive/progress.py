"""How a caller follows a run."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Event

from tapwalk.ui.text import counted

TICK_SECONDS = 0.25  # the longest that a wait goes without reporting or noticing a stop


@dataclass(frozen=True, slots=True)
class Progress:
    app: str
    screen: str
    actions: int
    screens: int
    settled: int  # items or rows that have an outcome
    total: int
    findings: int
    seconds: float
    unit: str = "elements"  # or "rows", when a flow is played
    screen_id: str = ""  # of the screen that an exploration is on

    def __str__(self) -> str:
        screens = f"{counted(self.screens, 'screen')}, " if self.unit == "elements" else ""
        return (
            f"{counted(self.actions, 'action')}, {screens}"
            f"{self.settled}/{self.total} {self.unit}, {counted(self.findings, 'finding')}"
        )


@dataclass(frozen=True)
class Watcher:
    """How a caller follows a run, and stops it at the next step."""

    on_progress: Callable[[Progress], None] = lambda progress: None
    stop: Event = field(default_factory=Event)


def duration(seconds: float) -> str:
    minutes, whole = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{whole:02}" if hours else f"{minutes}:{whole:02}"
