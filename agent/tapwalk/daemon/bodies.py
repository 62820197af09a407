"""Reads a request's body, within limits of size and time."""

from __future__ import annotations

import asyncio

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

LARGEST_BODY = 2**20
_BODY_SECONDS = 10


async def body_of(request: Request, largest: int = LARGEST_BODY) -> bytes:
    chunks, size = [], 0
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            # Read to the end, since a client that is cut off while sending never sees the refusal.
            async for chunk in request.stream():
                size += len(chunk)
                if size <= largest:
                    chunks.append(chunk)
    except (TimeoutError, ClientDisconnect):
        if size <= largest:
            raise HTTPException(408, f"The body did not arrive in {_BODY_SECONDS} s.") from None
    if size > largest:
        raise HTTPException(413, f"A request's body may hold at most {largest:,} bytes.")
    return b"".join(chunks)
