"""Boots a phone, attaches it to an adb server, and serves until told to stop."""

from __future__ import annotations

import asyncio
import os
import signal
import sys
from collections.abc import Callable

from tapwalk.api import InputError
from tapwalk_plugins.phone.adb_server import AdbServer
from tapwalk_plugins.phone.catalog import load_program
from tapwalk_plugins.phone.options import Options
from tapwalk_plugins.phone.system.phone import Phone
from tapwalk_plugins.phone.wire.services import listen


def serve(options: Options, adb: AdbServer, report: Callable[..., None]) -> None:
    try:
        phone = Phone(load_program(options.app), options)
        asyncio.run(_serve(phone, options.port, adb, report))
    except InputError as error:
        report(error=str(error), bad_input=True)


async def _serve(phone: Phone, port: int, adb: AdbServer, report: Callable[..., None]) -> None:
    loop, ending = asyncio.get_running_loop(), asyncio.Event()
    try:
        server = await listen(phone, port)
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise InputError(f"cannot use port {port} for the phone: {cause}") from None
    serial = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
    await asyncio.to_thread(adb.connect, serial)
    report(adb_port=adb.port, serial=serial, package=phone.app.manifest.package)
    loop.add_reader(sys.stdin, ending.set)
    loop.add_signal_handler(signal.SIGTERM, ending.set)
    await ending.wait()
    phone.power_off()
