"""The `getevent` command, and `sendevent`, which simulates a person's finger."""

from __future__ import annotations

import asyncio

from tapwalk_plugins.phone.shell.call import Call, Exit
from tapwalk_plugins.phone.system import panel

_NAMES = {panel.KEYS: "gpio-keys", panel.TOUCH: "virtual_touchscreen"}
_TYPES = {panel.SYN: "EV_SYN", panel.KEY: "EV_KEY", panel.ABS: "EV_ABS"}
_CODES = {
    (panel.SYN, 0): "SYN_REPORT",
    (panel.KEY, panel.KEY_BACK): "KEY_BACK",
    (panel.KEY, panel.BTN_TOUCH): "BTN_TOUCH",
    (panel.ABS, panel.SLOT): "ABS_MT_SLOT",
    (panel.ABS, panel.POSITION_X): "ABS_MT_POSITION_X",
    (panel.ABS, panel.POSITION_Y): "ABS_MT_POSITION_Y",
    (panel.ABS, panel.TRACKING_ID): "ABS_MT_TRACKING_ID",
}
_RANGES = {
    panel.SLOT: 9,
    panel.POSITION_X: panel.MOST,
    panel.POSITION_Y: panel.MOST,
    panel.TRACKING_ID: 65535,
}


async def getevent(call: Call) -> None:
    options, chosen = call.options("ltp")
    flags = dict(options)
    if chosen and chosen[0] not in _NAMES:
        raise Exit(f"could not open {chosen[0]}, No such file or directory")

    def name(kind: int, code: int) -> str:
        label = _CODES.get((kind, code)) if "-l" in flags else None
        return f"{label:20}" if label else f"{code:04x}"

    for number, device in enumerate(chosen[:1] or _NAMES, start=1):
        if not chosen or "-p" in flags:
            call.print(f"add device {number}: {device}", f'  name:     "{_NAMES[device]}"')
        if "-p" in flags and device == panel.KEYS:
            call.print("  events:", f"    KEY (0001): {name(panel.KEY, panel.KEY_BACK)}")
        elif "-p" in flags:
            call.print("  events:")
            for place, (code, most) in enumerate(_RANGES.items()):
                axis = f"{name(panel.ABS, code)}  : value 0, min 0, max {most}, fuzz 0, flat 0"
                call.print(f"{'' if place else '    ABS (0003):':16}{axis}, resolution 0")
            call.print("  input props:", "    INPUT_PROP_DIRECT")
    if "-p" in flags:
        return

    def show(time: float, device: str, kind: int, code: int, value: int) -> None:
        if chosen and device != chosen[0]:
            return
        opening = (f"[{time:15.6f}] " if "-t" in flags else "") + ("" if chosen else f"{device}: ")
        if "-l" not in flags:
            call.print(f"{opening}{kind:04x} {code:04x} {value:08x}")
            return
        said = ("DOWN" if value else "UP") if kind == panel.KEY else f"{value:08x}"
        call.print(f"{opening}{_TYPES.get(kind, f'{kind:04x}'):12} {name(kind, code):20} {said:20}")

    call.phone.panel.listeners.append(show)
    try:
        await asyncio.Event().wait()
    finally:
        call.phone.panel.listeners.remove(show)


async def sendevent(call: Call) -> None:
    try:
        device, *numbers = call.args
        kind, code, value = map(int, numbers)
    except ValueError:
        raise Exit("sendevent: Need 4 arguments") from None
    if device not in _NAMES:
        raise Exit(f"sendevent: {device}: No such file or directory")
    await call.phone.panel.write(device, kind, code, value % 2**32)
