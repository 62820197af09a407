"""The HTTP server in front of uiautomator2's methods. It imitates NanoHTTPD's quirks."""

from __future__ import annotations

import asyncio
from typing import NamedTuple

from tapwalk_plugins.phone.system.phone import AutomationServer, Phone
from tapwalk_plugins.phone.wire.adbd import Stream
from tapwalk_plugins.phone.wire.rpc import answer

IDLE_SECONDS = 5
_DELAYED_ACK_SECONDS = 0.04


class _Request(NamedTuple):
    method: str
    path: str
    body: str
    keep_alive: bool


async def serve_http(phone: Phone, server: AutomationServer, stream: Stream) -> None:
    """Serve one connection. It drops when the server dies, even in the middle of a call."""
    talking = asyncio.create_task(_converse(phone, server, stream))
    dying = asyncio.create_task(server.ended.wait())
    try:
        await asyncio.wait([talking, dying], return_when=asyncio.FIRST_COMPLETED)
        if talking.done():
            talking.result()
    finally:
        talking.cancel()
        dying.cancel()


async def _converse(phone: Phone, server: AutomationServer, stream: Stream) -> None:
    reused = False
    while True:
        try:
            async with asyncio.timeout(IDLE_SECONDS):
                request = await _read_request(stream.reader)
        except (TimeoutError, ValueError, asyncio.LimitOverrunError):
            return
        await _run_into_faults(phone, server)
        touches = phone.input.touches
        status, content_type, body = await _respond(phone, server, request)
        if phone.input.touches > touches and "lost-reply" in phone.ailments:
            phone.ailments.remove("lost-reply")
            phone.record_fault("lost-reply")
            return
        await _run_into_faults(phone, server)
        stream.write(
            f"HTTP/1.1 {status} \r\nContent-Type: {content_type}\r\n"
            f"Connection: {'keep-alive' if request.keep_alive else 'close'}\r\n"
            f"Content-Length: {len(body)}\r\n\r\n".encode()
        )
        # The body is a second write, which Nagle's algorithm holds until the first is
        # acknowledged. Only a fresh connection acknowledges at once.
        if reused:
            await asyncio.sleep(_DELAYED_ACK_SECONDS)
        stream.write(body)
        if not request.keep_alive:
            return
        reused = True


async def _run_into_faults(phone: Phone, server: AutomationServer) -> None:
    await phone.schedule.moment()
    if server.hung or server.ended.is_set():
        await asyncio.Event().wait()  # Hang until the server ends and drops the connection.


async def _read_request(reader: asyncio.StreamReader) -> _Request:
    first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").strip().split("\r\n")
    method, path, version = first.split()
    fields = (line.lower().partition(":") for line in lines)
    headers = {name: value.strip() for name, _, value in fields}
    body = await reader.readexactly(int(headers.get("content-length", 0)))
    charset = "utf-8" if "charset=utf-8" in headers.get("content-type", "") else "ascii"
    keep_alive = version == "HTTP/1.1" and headers.get("connection") != "close"
    return _Request(method, path, body.decode(charset, errors="replace"), keep_alive)


async def _respond(
    phone: Phone, server: AutomationServer, request: _Request
) -> tuple[str, str, bytes]:
    phone.log_from_server("UIAutomatorStub", f"URI: {request.path}, postData={request.body}")
    if (request.method, request.path) == ("POST", "/jsonrpc/0"):
        return "200 OK", "application/json", await answer(phone, request.body)
    await phone.pace.spend(phone.pace.costs.call)
    if request.path == "/ping":
        return "200 OK", "text/html", b"pong"
    if request.path == "/stop":
        server.port = None
        return "200 OK", "text/html", b"Server stopped!!!"
    return "404 Not Found", "text/plain", b"Not Found!!!"
