"""How a caller follows a run."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from threading import Event
from typing import TYPE_CHECKING, Protocol

from tapwalk.ui.text import counted

if TYPE_CHECKING:
    from tapwalk.store.records import Row

TICK_SECONDS = 0.25  # the longest that a wait goes without reporting or noticing a stop


@dataclass(frozen=True, slots=True)
class Progress:
    """How far a run has got.

    - `app`: the package or URL.
    - `screen`: the name of the current screen, or what the run is doing instead.
    - `screen_id`: the id of the last screen that an exploration was on.
    - `actions`, `screens`, `findings`: how many there are so far.
    - `settled`, `total`: how many items or rows have an outcome, and how many there are.
    - `unit`: what those two count, "elements" in an exploration and "rows" in a play.
    - `probes`: how many probes have an outcome, and how many there are.
    - `seconds`: the time that the run has worked, over all resumes.
    """

    app: str
    screen: str
    actions: int
    screens: int
    settled: int
    total: int
    findings: int
    seconds: float
    unit: str = "elements"
    screen_id: str = ""
    probes: tuple[int, int] = (0, 0)

    def __str__(self) -> str:
        screens = f"{counted(self.screens, 'screen')}, " if self.unit == "elements" else ""
        probes = "{}/{} probes, ".format(*self.probes) if self.probes[1] else ""
        return (
            f"{counted(self.actions, 'action')}, {screens}"
            f"{self.settled}/{self.total} {self.unit}, {probes}{counted(self.findings, 'finding')}"
        )


class RowLedger(Protocol):
    """A record of a play's rows that is kept outside its run, and so outlasts the run's disk."""

    def claim(self, row: Row, ended: Sequence[Row]) -> None:
        """Called before a row's first input, with the rows that have ended since the last claim.

        Raise `TapwalkError` to keep the row from being sent.
        """

    def rows_after(self, number: int) -> Iterable[Row]:
        """Return what the claims of later rows were given, oldest first."""


@dataclass(frozen=True)
class Watcher:
    """Lets a caller follow a run and stop it.

    `on_progress` is called after every step. Setting the `stop` event ends the run at its next
    step, in a state that can be resumed. A play asks its `ledger`, if it has one, before each row.
    """

    on_progress: Callable[[Progress], None] = lambda progress: None
    stop: Event = field(default_factory=Event)
    ledger: RowLedger | None = None


def duration(seconds: float) -> str:
    minutes, whole = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{whole:02}" if hours else f"{minutes}:{whole:02}"
