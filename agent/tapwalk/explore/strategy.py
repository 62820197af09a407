"""The interface of a strategy, which looks at a survey of the run and makes one choice."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from tapwalk.store.records import Item, Rank, Result, Screen
from tapwalk.ui.action import Verb
from tapwalk.ui.snapshot import Snapshot

if TYPE_CHECKING:
    from tapwalk.settings.loader import Settings


@dataclass(frozen=True, slots=True)
class Try:
    """Try `item` or, if it is not within reach, make one hop toward it."""

    item: Item


@dataclass(frozen=True, slots=True)
class TypeText:
    """Replace the text of a field of `Survey.controls` with `text`, a line of printable text."""

    item: Item
    text: str


@dataclass(frozen=True, slots=True)
class Repeat:
    """Operate an item of `Survey.controls` now, even if it was tried, and fill no field first."""

    item: Item


@dataclass(frozen=True, slots=True)
class Goto:
    """Make one hop toward the screen with the id `screen`, and toward its pending items."""

    screen: str


@dataclass(frozen=True, slots=True)
class GoBack:
    """Press BACK."""


@dataclass(frozen=True, slots=True)
class LookAgain:
    """Scrape the screen afresh."""


@dataclass(frozen=True, slots=True)
class Finish:
    """End the run. Whatever is pending is skipped, with this `reason`."""

    reason: str = "the strategy finished"


Choice = Try | TypeText | Repeat | Goto | GoBack | LookAgain | Finish


@dataclass(frozen=True, slots=True)
class PastAction:
    """An action of this device: its `number` in the run, and what it did on which `screen`.

    `text` is what it typed. It is empty for a password, and for all that the user's flows type.
    """

    number: int
    verb: Verb
    label: str
    text: str
    screen: str
    result: Result


class Survey(Protocol):
    """A read-only view of the run, which a strategy is given for one choice."""

    @property
    def screen(self) -> Screen:
        """The screen that is showing."""

    @property
    def here(self) -> list[Item]:
        """The pending items that can be tried at once, in the order they were found."""

    @property
    def controls(self) -> list[Item]:
        """The items within reach that `TypeText` and `Repeat` may name, whether tried or not."""

    @property
    def snapshot(self) -> Snapshot:
        """What the device is showing, with private text masked."""

    @property
    def toasts(self) -> list[str]:
        """The toasts that followed the last action, masked."""

    @property
    def recent_actions(self) -> list[PastAction]:
        """The last 20 actions of this device, oldest first."""

    def screenshot(self) -> bytes | None:
        """Take a JPEG with private text painted over. Return None if none can be had."""

    @property
    def best_rank(self) -> Rank:
        """The best rank that any pending item has."""

    @property
    def heading(self) -> Item | None:
        """The item that is being travelled to, for as long as each hop goes as planned."""

    @property
    def random(self) -> Random:
        """A generator that gives the same numbers at the same point of a run with the same seed."""

    @property
    def settings(self) -> Settings:
        """The run's settings. `settings[MyTable]` returns a plugin's own table."""

    def pending(self, screen: str) -> list[Item]:
        """Return the pending items of any screen, whether or not they are within reach."""

    def nearby(self) -> Iterator[tuple[float, Item]]:
        """Yield the cost in actions and the item, for all reachable work, nearest first."""

    def surroundings(self) -> Iterator[tuple[float, list[Item]]]:
        """Yield the same work as `nearby`, as one list for each view that the search passes.

        A view with no work gives an empty list, so a strategy can stop a search that has gone far.
        """

    def is_taken(self, screen: str) -> bool:
        """Whether another device of the run is working on this screen, or is on its way there."""

    def yield_of(self, screen: str) -> tuple[int, int]:
        """Count a screen's tried items: those that showed a new screen or control, and the rest."""

    def kin_results(self, item: Item) -> Mapping[Result, int]:
        """Count the results of similar items.

        These are the other rows of the same list, links to addresses of the same shape, or the same
        control on other screens.
        """


class Strategy(ABC):
    """Chooses what to do next. The engine does the acting, guarding, navigating and saving.

    A subclass implements `choose`, which is called only while some pending item has a known route.
    `memory` is a dict of JSON that is saved at every step, and handed back when the run is resumed.
    `default_max_depth` applies when the user gives no `--max-depth`.
    """

    default_max_depth: ClassVar[int | None] = None

    def __init__(self, memory: dict[str, Any]) -> None:
        self.memory = memory

    @abstractmethod
    def choose(self, survey: Survey) -> Choice: ...

    def choose_when_stuck(self, survey: Survey) -> Choice | None:
        """Called in place of `choose` once no pending item has a route. None lets mapping end."""
        return None
