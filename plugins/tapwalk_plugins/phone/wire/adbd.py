"""The device's side of adb's transport protocol, which carries many streams as packets."""

from __future__ import annotations

import asyncio
import struct
import traceback
from collections import deque
from collections.abc import Callable, Coroutine
from itertools import count
from typing import Any

_HEADER = struct.Struct("<4s5I")
_VERSION = 0x01000001
_MAX_PAYLOAD = 2**20

Service = Callable[["Stream"], Coroutine[Any, Any, None]]


class Stream:
    """One client's connection to a service.

    Writes are queued, and each packet is sent only after the previous one is acknowledged.
    """

    def __init__(self, link: Link, local_id: int, remote_id: int) -> None:
        self.reader = asyncio.StreamReader()
        self.on_hangup: Callable[[], object] | None = None
        self._link = link
        self._ids = local_id, remote_id
        self._outbox: deque[bytes] = deque()
        self._in_flight = False
        self._closing = False

    def write(self, data: bytes) -> None:
        if not self._closing:
            size = self._link.max_payload
            self._outbox.extend(data[at : at + size] for at in range(0, len(data), size))
            self._flush()

    def close(self) -> None:
        if not self._closing:
            self._closing = True
            self._flush()

    def received(self, data: bytes) -> None:
        self.reader.feed_data(data)
        self._link.send(b"OKAY", *self._ids)

    def acknowledged(self) -> None:
        self._in_flight = False
        self._flush()

    def hung_up(self) -> None:
        self._closing = True
        self.reader.feed_eof()
        if self.on_hangup:
            self.on_hangup()

    def _flush(self) -> None:
        if self._in_flight:
            return
        if self._outbox:
            self._in_flight = True
            self._link.send(b"WRTE", *self._ids, self._outbox.popleft())
        elif self._closing:
            self._link.streams.pop(self._ids[0], None)
            self._link.send(b"CLSE", *self._ids)


class Link:
    """One connection from an adb server. It reads packets and passes them to their streams."""

    def __init__(
        self,
        writer: asyncio.StreamWriter,
        banner: str,
        find_service: Callable[[str], Service | None],
    ) -> None:
        self.streams: dict[int, Stream] = {}
        self.max_payload = _MAX_PAYLOAD
        self._writer = writer
        self._banner = banner
        self._find_service = find_service
        self._ids = count(1)
        self._tasks: set[asyncio.Task[None]] = set()

    async def serve(self, reader: asyncio.StreamReader) -> None:
        try:
            while True:
                header = await reader.readexactly(_HEADER.size)
                command, arg0, arg1, length, _, magic = _HEADER.unpack(header)
                if magic != _magic(command) or length > _MAX_PAYLOAD:
                    break
                payload = await reader.readexactly(length)
                if not self._writer.is_closing():
                    self._dispatch(command, arg0, arg1, payload)
        except (asyncio.IncompleteReadError, ConnectionError):
            pass  # The adb server is gone. Another may connect later.
        finally:
            self.cut()

    def cut(self) -> None:
        """End the connection and all its streams, dropping what was yet to be sent."""
        self._writer.transport.abort()
        while self.streams:
            self.streams.popitem()[1].hung_up()
        for task in self._tasks:
            task.cancel()

    def send(self, command: bytes, arg0: int, arg1: int, payload: bytes = b"") -> None:
        if not self._writer.is_closing():
            header = _HEADER.pack(command, arg0, arg1, len(payload), 0, _magic(command))
            self._writer.write(header + payload)

    def _dispatch(self, command: bytes, arg0: int, arg1: int, payload: bytes) -> None:
        if command == b"CNXN":
            self.max_payload = min(arg1, _MAX_PAYLOAD)
            self.send(b"CNXN", _VERSION, self.max_payload, self._banner.encode())
        elif command == b"OPEN":
            self._open(arg0, payload.rstrip(b"\0").decode(errors="replace"))
        elif stream := self.streams.get(arg1):
            if command == b"WRTE":
                stream.received(payload)
            elif command == b"OKAY":
                stream.acknowledged()
            elif command == b"CLSE":
                self.streams.pop(arg1).hung_up()

    def _open(self, remote_id: int, name: str) -> None:
        service = self._find_service(name)
        if service is None:
            self.send(b"CLSE", 0, remote_id)
            return
        local_id = next(self._ids)
        stream = self.streams[local_id] = Stream(self, local_id, remote_id)
        self.send(b"OKAY", local_id, remote_id)
        task = asyncio.create_task(_run(service, stream))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)


async def _run(service: Service, stream: Stream) -> None:
    try:
        await service(stream)
    except asyncio.IncompleteReadError:
        pass  # The client left in the middle of a request.
    except Exception:
        traceback.print_exc()  # An error in one service must not stop the phone.
    finally:
        stream.close()


def _magic(command: bytes) -> int:
    return int.from_bytes(command, "little") ^ 0xFFFFFFFF
