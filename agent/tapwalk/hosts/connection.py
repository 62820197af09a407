"""Connects to a Temporal server."""

from __future__ import annotations

import asyncio
import re

from temporalio.client import Client
from temporalio.envconfig import ClientConfig

from tapwalk.errors import InputError, TapwalkError

_ADDRESS = re.compile(r"([\w.-]+|\[[\da-fA-F:]+\]):\d{1,5}", re.ASCII)
_SECONDS_TO_CONNECT = 20


async def connect(address: str, identity: str | None = None) -> Client:
    """The namespace, the API key and TLS come from Temporal's own variables and settings file."""
    if not _ADDRESS.fullmatch(address):
        raise InputError("--server takes HOST:PORT and nothing more, such as localhost:7233.")
    try:
        options = ClientConfig.load_client_connect_config()
        options["target_host"] = address
        async with asyncio.timeout(_SECONDS_TO_CONNECT):
            return await Client.connect(**options, identity=identity)
    except (RuntimeError, TimeoutError) as error:
        said = re.findall(r'message: "([^"]*)"', str(error))
        cause = said[-1] if said else str(error) or "it did not answer"
        raise TapwalkError(f"Cannot reach a Temporal server at {address}: {cause}") from None
