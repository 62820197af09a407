"""adb's file transfer: push and pull."""

from __future__ import annotations

import stat
import struct
import time

from tapwalk_plugins.phone.system.files import Files
from tapwalk_plugins.phone.system.phone import Phone
from tapwalk_plugins.phone.wire.adbd import Stream

_REQUEST = struct.Struct("<4sI")
_CHUNK = 64 * 1024


async def serve_sync(phone: Phone, stream: Stream) -> None:
    while True:
        verb, length = _REQUEST.unpack(await stream.reader.readexactly(_REQUEST.size))
        if verb == b"QUIT":
            return
        path = (await stream.reader.readexactly(length)).decode(errors="replace")
        await phone.pace.spend(phone.pace.costs.call)
        if verb == b"STAT":
            stream.write(b"STAT" + _stat(phone.files, path))
        elif verb == b"SEND":
            stream.write(await _receive(phone.files, path.rpartition(",")[0], stream))
        elif verb == b"RECV":
            stream.write(_contents(phone.files, path))
        else:
            stream.write(_message(b"FAIL", b"unknown command " + verb))
            return


def _stat(files: Files, path: str) -> bytes:
    if (content := files.read(path)) is not None:
        return struct.pack("<3I", stat.S_IFREG | 0o644, len(content), int(time.time()))
    if files.listing(path) is not None:
        return struct.pack("<3I", stat.S_IFDIR | 0o771, 4096, int(time.time()))
    return bytes(12)


async def _receive(files: Files, path: str, stream: Stream) -> bytes:
    chunks = []
    while True:
        verb, length = _REQUEST.unpack(await stream.reader.readexactly(_REQUEST.size))
        if verb != b"DATA":
            break
        chunks.append(await stream.reader.readexactly(length))
    try:
        files.write(path, b"".join(chunks))
    except PermissionError as error:
        return _message(b"FAIL", f"couldn't create file: {error}".encode())
    return _message(b"OKAY")


def _contents(files: Files, path: str) -> bytes:
    content = files.read(path)
    if content is None:
        return _message(b"FAIL", b"open failed: No such file or directory")
    chunks = (content[at : at + _CHUNK] for at in range(0, len(content), _CHUNK))
    return b"".join(_message(b"DATA", chunk) for chunk in chunks) + _message(b"DONE")


def _message(verb: bytes, data: bytes = b"") -> bytes:
    return _REQUEST.pack(verb, len(data)) + data
