"""Boots the phones, attaches them to an adb server, and serves until told to stop."""

from __future__ import annotations

import asyncio
import os
import signal
import socket
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from tapwalk.api import InputError
from tapwalk_plugins.phone.adb_server import AdbServer
from tapwalk_plugins.phone.catalog import load_program
from tapwalk_plugins.phone.faults import inject_faults
from tapwalk_plugins.phone.hub import Hub
from tapwalk_plugins.phone.options import Options
from tapwalk_plugins.phone.system.journal import Journal
from tapwalk_plugins.phone.system.phone import Phone
from tapwalk_plugins.phone.wire.cable import Cable


def serve(options: Options, adb: AdbServer, report: Callable[..., None]) -> None:
    try:
        cables = [_boot(options, number) for number in range(options.count)]
    except InputError as error:
        report(error=str(error), bad_input=True)
    else:
        asyncio.run(_serve(cables, options, adb, report))


def _boot(options: Options, number: int) -> Cable:
    program = load_program(options.app, options.toolkit)
    wanted_port = options.port and options.port + number
    try:
        listener = socket.create_server(("127.0.0.1", wanted_port))
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise InputError(f"cannot use port {wanted_port} for the phone: {cause}") from None
    port = listener.getsockname()[1]
    serial = f"127.0.0.1:{port}"
    path = Path(options.journal) if options.journal else None
    journal = Journal(path, device=serial if options.count > 1 else options.name)
    phone = Phone(program, replace(options, seed=options.seed + number), journal, port)
    return Cable(phone, listener, serial)


async def _serve(
    cables: list[Cable], options: Options, adb: AdbServer, report: Callable[..., None]
) -> None:
    loop, ending = asyncio.get_running_loop(), asyncio.Event()
    hub = Hub(adb, cables)
    for cable in cables:
        await cable.listen()
    await hub.attach_all()
    package = cables[0].phone.app.manifest.package
    report(adb_port=adb.port, serials=[cable.serial for cable in cables], package=package)
    loop.add_reader(sys.stdin, ending.set)
    loop.add_signal_handler(signal.SIGTERM, ending.set)
    work = [ending.wait(), *(inject_faults(cable, hub, options.fault_seconds) for cable in cables)]
    done, going = await asyncio.wait(map(asyncio.create_task, work), return_when="FIRST_COMPLETED")
    loop.remove_reader(sys.stdin)
    for task in going:
        task.cancel()
    # Wait for threads first, as one that is attaching a phone needs that phone to keep answering.
    await loop.shutdown_default_executor()
    for cable in cables:
        cable.phone.power_off()
    for task in done:
        task.result()
