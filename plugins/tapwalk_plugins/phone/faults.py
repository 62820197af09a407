"""Injects faults into a phone when its schedule says so, one at a time."""

from __future__ import annotations

import asyncio
from functools import partial

from tapwalk_plugins.phone.hub import Hub
from tapwalk_plugins.phone.system.desktop import POLL_SECONDS
from tapwalk_plugins.phone.system.phone import AutomationServer, Phone
from tapwalk_plugins.phone.wire.cable import Cable


async def inject_faults(cable: Cable, hub: Hub, longest_seconds: float) -> None:
    phone = cable.phone
    dice = phone.pace.dice("faults")
    while True:
        kind = await phone.schedule.next_fault()
        seconds = dice.uniform(longest_seconds / 2, longest_seconds)
        strike = partial(phone.record_fault, kind)
        match kind:
            case "cable":
                await hub.unplug(cable, seconds, stays_listed=dice.random() < 0.5, begin=strike)
            case "adb":
                await hub.kill_server(seconds, begin=strike)
            case "server-killed":
                await _running_server(phone)
                strike(phone.end_automation)
            case "server-hung":
                server = await _running_server(phone)
                strike()
                server.hung = True
                await server.ended.wait()
            case "other-client":
                strike(phone.end_automation)
                await _suffer(phone, kind, seconds)
            case "lost-reply":
                phone.ailments.add(kind)  # The next touch journals the fault and clears it.
            case "empty-dumps" | "nonsense-dumps" | "failing-dumps" | "heads-up":
                strike()
                await _suffer(phone, kind, seconds)
            case "reboot":
                shut_down = partial(strike, phone.begin_boot)
                await hub.unplug(cable, seconds / 2, stays_listed=False, begin=shut_down)
                await asyncio.sleep(seconds / 2)
                phone.finish_boot()
            case "screen-off":
                strike(phone.lock.sleep)
            case "shade":
                strike(phone.desktop.open_shade)
            case "blank-dumps":
                server = await _running_server(phone)
                strike()
                server.is_blank = True
                await server.ended.wait()
            case "forgotten":
                await hub.forget(cable, begin=strike)


async def _running_server(phone: Phone) -> AutomationServer:
    while phone.automation is None:
        await asyncio.sleep(POLL_SECONDS)
    return phone.automation


async def _suffer(phone: Phone, ailment: str, seconds: float) -> None:
    phone.ailments.add(ailment)
    await asyncio.sleep(seconds)
    phone.ailments.remove(ailment)
