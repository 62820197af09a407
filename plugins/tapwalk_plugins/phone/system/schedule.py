"""When the next fault strikes, and of what kind it is."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator, Sequence
from random import Random

_MOMENTS_IN_A_STEP = 16
"""About as many as pass from one input of an explorer to its next."""


class Schedule:
    """A fault falls due after so many inputs, and strikes so many moments later.

    Each call has two moments: when it has arrived, and when its work is done but not answered.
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
        """Return at the moment when it is to strike. One that is overdue waits to be asked for."""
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
            await asyncio.sleep(0)  # The input's own call can be the one that is struck.
        if self._struck is None or self._struck.done():
            return
        self._moments_left -= 1
        if self._moments_left < 0:
            self._struck.set_result(None)
            await asyncio.sleep(0)  # The fault does its harm before the call goes on.

    def _gap(self) -> int:
        return self._dice.randint(1, 2 * self._every - 1)

    def _deal(self) -> Iterator[str]:
        """Every kind once before any comes again, so that a short run meets them all."""
        while True:
            yield from self._dice.sample(self._kinds, len(self._kinds))
