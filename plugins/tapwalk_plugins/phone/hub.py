"""Connects the phones to the private adb server, and breaks those connections for faults."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence

from tapwalk_plugins.phone.adb_server import AdbServer
from tapwalk_plugins.phone.system.desktop import POLL_SECONDS
from tapwalk_plugins.phone.wire.cable import Cable


class Hub:
    """Attaches the phones' cables to the adb server, and performs the faults that disconnect them.

    A fault calls its `begin` callback at the moment when it takes effect.
    """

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
        """Disconnect a phone for `seconds`, and then connect it again.

        Meanwhile adb lists the phone as offline if `stays_listed` is set, and otherwise not at all.
        """
        async with self._turn:
            begin()
            cable.plugged = False
            cable.cut_links()
            if not stays_listed:
                await asyncio.to_thread(self._adb.disconnect, cable.serial)
        await asyncio.sleep(seconds)
        async with self._turn:
            # Reconnect explicitly, because adb retries only every ten seconds.
            await asyncio.to_thread(self._adb.disconnect, cable.serial)
            cable.plugged = True
            await asyncio.to_thread(self._adb.connect, cable.serial)

    async def forget(self, cable: Cable, *, begin: Callable[[], object]) -> None:
        """Have adb drop a phone that is still there, and wait until a client connects it again."""
        async with self._turn:
            begin()
            cable.plugged = False  # A client that is quick to reconnect must not undo this halfway.
            cable.cut_links()
            await asyncio.to_thread(self._adb.disconnect, cable.serial)
            cable.plugged = True
        while not cable.is_attached:
            await asyncio.sleep(POLL_SECONDS)

    async def kill_server(self, seconds: float, *, begin: Callable[[], object]) -> None:
        async with self._turn:
            begin()
            with self._adb.killed():
                for cable in self._cables:
                    cable.cut_links()
                await asyncio.sleep(seconds)
            await self.attach_all()
