"""The simulated delays of the phone's operations."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, field, replace
from random import Random


@dataclass(frozen=True)
class Costs:
    """How many seconds each operation takes. A pair is a range that is sampled uniformly."""

    call: float = 0
    touch: float = 0
    screenshot: float = 0
    launch: float = 0
    dump: tuple[float, float] = (0, 0)
    reaction: tuple[float, float] = (0, 0)


_REAL = Costs(
    call=0.02, touch=0.1, screenshot=0.15, launch=1.5, dump=(0.08, 0.08), reaction=(0.05, 0.15)
)
PACES = {"instant": Costs(), "real": _REAL, "slow": replace(_REAL, dump=(0.8, 4), screenshot=0.55)}
EMPTY_DUMP_CHANCE = 1 / 50


@dataclass
class Pace:
    """A phone's delays at the pace called `name`, and its seeded random number generators."""

    name: str
    seed: int
    _dice: dict[str, Random] = field(default_factory=dict, init=False)

    @property
    def costs(self) -> Costs:
        return PACES[self.name]

    @property
    def instant(self) -> bool:
        return self.name == "instant"

    def dice(self, purpose: str) -> Random:
        """Return the random number generator for this purpose.

        Each purpose has its own generator, so that an extra dump does not change what a tap does.
        """
        if purpose not in self._dice:
            self._dice[purpose] = Random(f"{self.seed} {purpose}")
        return self._dice[purpose]

    def dump_seconds(self) -> float:
        return self.dice("dump").uniform(*self.costs.dump)

    def reaction_seconds(self) -> float:
        return self.dice("reaction").uniform(*self.costs.reaction)

    def dump_comes_empty(self) -> bool:
        return not self.instant and self.dice("empty").random() < EMPTY_DUMP_CHANCE

    async def spend(self, seconds: float) -> None:
        if seconds > 0 and not self.instant:
            await asyncio.sleep(seconds)
