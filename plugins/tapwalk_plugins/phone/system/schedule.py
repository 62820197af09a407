"""Decides when the next fault happens, and which kind it is."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator, Sequence
from random import Random

_MOMENTS_IN_A_STEP = 16
"""Roughly the number of moments between one input of an explorer and the next."""


class Schedule:
    """Makes a fault due after a random number of inputs, and fires it a few moments later.

    A moment is a point at which a fault can interrupt a call. Each call has two: when it arrives,
    and when its work is done but its reply has not been sent.
    """

    def __init__(self, kinds: Sequence[str], every: int, dice: Random) -> None:
        self._kinds = kinds
        self._every = every
        self._dice = dice
        self._inputs_left = self._gap()
        self._moments_left = 0
        self._due = asyncio.Event()
        self._struck: asyncio.Future[None] | None = None
        self._deck = self._deal()

    async def next_fault(self) -> str:
        """Wait until the next fault should happen, and return its kind.

        A fault that becomes due while nobody is waiting is held until the next call.
        """
        await self._due.wait()
        self._due.clear()
        self._inputs_left = self._gap()
        self._moments_left = self._dice.randrange(_MOMENTS_IN_A_STEP)
        self._struck = asyncio.get_running_loop().create_future()
        await self._struck
        return next(self._deck)

    def count_input(self) -> None:
        self._inputs_left -= 1
        if self._kinds and self._inputs_left <= 0:
            self._due.set()

    async def moment(self) -> None:
        if self._due.is_set():
            await asyncio.sleep(0)  # Lets the fault hit the call that made it due.
        if self._struck is None or self._struck.done():
            return
        self._moments_left -= 1
        if self._moments_left < 0:
            self._struck.set_result(None)
            await asyncio.sleep(0)  # Lets the fault take effect before the call continues.

    def _gap(self) -> int:
        return self._dice.randint(1, 2 * self._every - 1)

    def _deal(self) -> Iterator[str]:
        """Yield every kind once before any is repeated, so that a short run meets them all."""
        while True:
            yield from self._dice.sample(self._kinds, len(self._kinds))
