"""What a strategy is: it looks at a survey of the run and makes one choice."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from tapwalk.store.records import Item, Rank, Result, Screen

if TYPE_CHECKING:
    from tapwalk.settings.loader import Settings


@dataclass(frozen=True, slots=True)
class Try:
    """Try this item or, if it is not within reach, make one hop toward it."""

    item: Item


@dataclass(frozen=True, slots=True)
class Goto:
    """Make one hop toward this screen, and toward its pending items if it has any."""

    screen: str


@dataclass(frozen=True, slots=True)
class GoBack:
    """Press BACK."""


@dataclass(frozen=True, slots=True)
class LookAgain:
    """Scrape the screen afresh."""


@dataclass(frozen=True, slots=True)
class Finish:
    """End the run. Whatever is pending is skipped, with this reason."""

    reason: str = "the strategy finished"


Choice = Try | Goto | GoBack | LookAgain | Finish


class Survey(Protocol):
    """The run as a strategy sees it. Nothing here can change it."""

    @property
    def screen(self) -> Screen:
        """The screen that is showing."""

    @property
    def here(self) -> list[Item]:
        """The pending items that can be tried at once, in the order they were found."""

    @property
    def best_rank(self) -> Rank:
        """The best rank that any pending item has."""

    @property
    def heading(self) -> Item | None:
        """The item that is being travelled to, for as long as each hop goes as planned."""

    @property
    def random(self) -> Random:
        """The same numbers at the same point of a run with the same seed, resumed or not."""

    @property
    def settings(self) -> Settings:
        """The run's. `settings[MyTable]` gives a plugin's own."""

    def pending(self, screen: str) -> list[Item]:
        """The pending items of any screen, within reach or not."""

    def nearby(self) -> Iterator[tuple[float, Item]]:
        """Each pending item that has a known route, nearest first, with its cost in actions."""

    def is_taken(self, screen: str) -> bool:
        """Whether another device of the run is working on this screen, or is on its way there."""

    def kin_results(self, item: Item) -> Mapping[Result, int]:
        """What came of the other rows of its list, or of the same control on other screens."""


class Strategy(ABC):
    """Chooses what to do next. Acting, guarding, navigating and saving are the engine's.

    A strategy is asked only while some pending item has a known route.
    """

    default_max_depth: ClassVar[int | None] = None

    def __init__(self, memory: dict[str, Any]) -> None:
        self.memory = memory
        """JSON that is saved at every step and handed back when the run is resumed."""

    @abstractmethod
    def choose(self, survey: Survey) -> Choice: ...
