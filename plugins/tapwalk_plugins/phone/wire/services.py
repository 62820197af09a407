"""The services that adbd offers, by the names that clients open them with."""

from __future__ import annotations

import asyncio
import struct
from functools import partial

from tapwalk_plugins.phone.shell.call import Pipes
from tapwalk_plugins.phone.shell.interpreter import run_line
from tapwalk_plugins.phone.system.phone import Phone
from tapwalk_plugins.phone.wire.adbd import Service, Stream
from tapwalk_plugins.phone.wire.http import serve_http
from tapwalk_plugins.phone.wire.sync import serve_sync

_ADBD_PID = 1012
_FRAME = struct.Struct("<BI")
_STDIN, _STDOUT, _STDERR, _EXIT, _CLOSE_STDIN = range(5)


def find_service(phone: Phone, name: str) -> Service | None:
    head, _, argument = name.partition(":")
    kind, *flags = head.split(",")
    if kind in ("shell", "exec"):
        if phone.api >= 35:
            phone.log.write("main", _ADBD_PID, "I", "adbd", f"adbd service requested '{name}'")
        return partial(_shell_v2 if "v2" in flags else _shell_v1, phone, argument)
    if kind == "sync":
        return partial(serve_sync, phone)
    if kind == "tcp" and phone.automation and argument == str(phone.automation.port):
        return partial(serve_http, phone, phone.automation)
    return None


async def _shell_v1(phone: Phone, line: str, stream: Stream) -> None:
    await _run_until_hangup(phone, line, Pipes(stream.reader, stream.write, stream.write), stream)


async def _shell_v2(phone: Phone, line: str, stream: Stream) -> None:
    def send(kind: int, data: bytes) -> None:
        stream.write(_FRAME.pack(kind, len(data)) + data)

    stdin = asyncio.StreamReader()
    feeding = asyncio.create_task(_unframe(stream.reader, stdin))
    try:
        pipes = Pipes(stdin, partial(send, _STDOUT), partial(send, _STDERR))
        send(_EXIT, bytes([await _run_until_hangup(phone, line, pipes, stream) % 256]))
    finally:
        feeding.cancel()


async def _run_until_hangup(phone: Phone, line: str, pipes: Pipes, stream: Stream) -> int:
    if not line.strip():
        pipes.stderr(b"The virtual phone has no interactive shell: give a command.\n")
        return 1
    running = asyncio.create_task(run_line(phone, line, pipes))
    stream.on_hangup = running.cancel
    return await running


async def _unframe(frames: asyncio.StreamReader, stdin: asyncio.StreamReader) -> None:
    kind = _STDIN
    try:
        while kind != _CLOSE_STDIN:
            kind, length = _FRAME.unpack(await frames.readexactly(_FRAME.size))
            data = await frames.readexactly(length)
            if kind == _STDIN:
                stdin.feed_data(data)
    except asyncio.IncompleteReadError:
        pass
    stdin.feed_eof()
