"""The private adb server with its phones' cables, and what can part them."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence

from tapwalk_plugins.phone.adb_server import AdbServer
from tapwalk_plugins.phone.wire.cable import Cable


class Hub:
    def __init__(self, adb: AdbServer, cables: Sequence[Cable]) -> None:
        self._adb = adb
        self._cables = cables
        # One phone's fault must not kill the server while another's is talking to it.
        self._turn = asyncio.Lock()

    async def attach_all(self) -> None:
        for cable in self._cables:
            if cable.plugged:
                await asyncio.to_thread(self._adb.connect, cable.serial)

    async def unplug(
        self, cable: Cable, seconds: float, *, stays_listed: bool, begin: Callable[[], object]
    ) -> None:
        """Pull a cable and put it back. Meanwhile adb lists the phone as offline, or not."""
        async with self._turn:
            begin()
            cable.plugged = False
            cable.cut_links()
            if not stays_listed:
                await asyncio.to_thread(self._adb.disconnect, cable.serial)
        await asyncio.sleep(seconds)
        async with self._turn:
            # Left to itself, adb would try again only every ten seconds.
            await asyncio.to_thread(self._adb.disconnect, cable.serial)
            cable.plugged = True
            await asyncio.to_thread(self._adb.connect, cable.serial)

    async def kill_server(self, seconds: float, *, begin: Callable[[], object]) -> None:
        async with self._turn:
            begin()
            with self._adb.killed():
                for cable in self._cables:
                    cable.cut_links()
                await asyncio.sleep(seconds)
            await self.attach_all()
