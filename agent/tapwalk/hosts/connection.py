"""Connects to a Temporal server."""

from __future__ import annotations

import asyncio
import logging
import re
from functools import cache

from temporalio.client import Client
from temporalio.envconfig import ClientConfig
from temporalio.runtime import (
    LogForwardingConfig,
    LoggingConfig,
    Runtime,
    TelemetryConfig,
    TelemetryFilter,
)

from tapwalk.errors import InputError, TapwalkError

_ADDRESS = re.compile(r"([\w.-]+|\[[\da-fA-F:]+\]):\d{1,5}", re.ASCII)
_SECONDS_TO_CONNECT = 20


@cache
def _runtime() -> Runtime:
    """By itself, Temporal's library reports each retry on standard output, where the JSON goes."""
    forwarding = LogForwardingConfig(logging.getLogger("temporalio.core"))
    errors = LoggingConfig(TelemetryFilter(core_level="ERROR", other_level="ERROR"), forwarding)
    return Runtime(telemetry=TelemetryConfig(logging=errors))


async def connect(address: str, identity: str | None = None) -> Client:
    """The namespace, the API key and TLS come from Temporal's own variables and settings file."""
    if not _ADDRESS.fullmatch(address):
        raise InputError("--server takes HOST:PORT and nothing more, such as localhost:7233.")
    try:
        options = ClientConfig.load_client_connect_config()
        options["target_host"] = address
        async with asyncio.timeout(_SECONDS_TO_CONNECT):
            return await Client.connect(**options, identity=identity, runtime=_runtime())
    except (RuntimeError, TimeoutError) as error:
        said = re.findall(r'message: "([^"]*)"', str(error))
        cause = said[-1] if said else str(error) or "it did not answer"
        raise TapwalkError(f"Cannot reach a Temporal server at {address}: {cause}") from None
