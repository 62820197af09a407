"""The connection between a phone and the adb server."""

from __future__ import annotations

import asyncio
import socket
from contextlib import suppress
from functools import partial

from tapwalk_plugins.phone.system.phone import Phone
from tapwalk_plugins.phone.wire.adbd import Link
from tapwalk_plugins.phone.wire.services import find_service

_ANNOUNCED = ("ro.product.name", "ro.product.model", "ro.product.device")


class Cable:
    """A phone's listening port on loopback. While `plugged` is False, it drops new connections."""

    def __init__(self, phone: Phone, listener: socket.socket, serial: str) -> None:
        self.phone = phone
        self.serial = serial
        self.plugged = True
        self._listener = listener
        self._links: set[Link] = set()

    async def listen(self) -> None:
        await asyncio.start_server(self._accept, sock=self._listener)

    @property
    def is_attached(self) -> bool:
        return bool(self._links)

    def cut_links(self) -> None:
        for link in self._links:
            link.cut()

    async def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # Keep listening while unplugged, so that nothing else takes the port, which is the serial.
        if not self.plugged:
            writer.transport.abort()
            return
        writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        facts = "".join(f"{name}={self.phone.properties[name]};" for name in _ANNOUNCED)
        banner = f"device::{facts}features=shell_v2,cmd"
        link = Link(writer, banner, partial(find_service, self.phone))
        self._links.add(link)
        with suppress(asyncio.CancelledError):  # asyncio would log the shutdown as an error.
            await link.serve(reader)
        self._links.remove(link)
