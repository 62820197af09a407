"""Commands about the device itself: properties, settings, the display and input."""

from __future__ import annotations

from tapwalk_plugins.phone.shell.call import Call, Exit
from tapwalk_plugins.phone.shell.conditions import user_rotation
from tapwalk_plugins.phone.system.input import KEY_CODES, InjectionRefused

_LONGEST_OLD_PROPERTY = 31


async def getprop(call: Call) -> None:
    properties = call.phone.properties
    if call.args:
        call.print(properties.get(call.args[0], "".join(call.args[1:2])))
    else:
        call.print(*(f"[{name}]: [{value}]" for name, value in properties.items()))


async def setprop(call: Call) -> None:
    if len(call.args) != 2:
        raise Exit("usage: setprop NAME VALUE")
    name, value = call.args
    is_too_long = call.phone.api < 26 and len(name) > _LONGEST_OLD_PROPERTY
    if is_too_long or not name.startswith(("log.tag", "debug.")):
        raise Exit(f"Failed to set property '{name}' to '{value}'.")
    call.phone.properties[name] = value


async def settings(call: Call) -> None:
    tables = call.phone.settings
    if call.args[:1] in (["put"], ["delete"]) and call.args[1:2] != ["system"]:
        call.require("WRITE_SECURE_SETTINGS")
    match call.args:
        case [_, table, *_] if table not in tables:
            raise Exit(f"Invalid namespace '{table}'", 255)
        case ["get", table, key]:
            call.print(tables[table].get(key, "null"))
        case ["put", table, key, value]:
            call.phone.put_setting(table, key, value)
        case ["delete", table, key]:
            call.print(f"Deleted {int(key in tables[table])} rows")
            call.phone.put_setting(table, key, None)
        case ["list", table]:
            call.print(*(f"{key}={value}" for key, value in sorted(tables[table].items())))
        case _:
            raise call.unknown()
    call.phone.conditions.announce()


async def wm(call: Call) -> None:
    phone = call.phone
    display = phone.desktop.display.natural
    match call.args:
        case ["size"]:
            call.print(f"Physical size: {display.width}x{display.height}")
        case ["density"]:
            call.print(f"Physical density: {display.density}")
        case ["user-rotation" | "set-user-rotation", *_]:
            user_rotation(call)
        case ["dismiss-keyguard"]:
            if phone.lock.locked:
                phone.do("key", phone.lock.dismiss, key="dismiss-keyguard")
        case _:
            raise call.unknown()


async def statusbar(call: Call) -> None:
    phone = call.phone
    match call.args:
        case ["expand-notifications"]:
            phone.do("key", phone.desktop.open_shade, key="expand-notifications")
        case ["collapse"]:
            phone.desktop.close_shade()
        case _:
            raise call.unknown()


async def screencap(call: Call) -> None:
    paths = call.options("pd:")[1]
    picture = await call.phone.desktop.screenshot("PNG")
    if picture is None:
        raise Exit
    if paths:
        call.write(paths[0], picture)
    else:
        call.pipes.stdout(picture)


async def send_input(call: Call) -> None:
    device = call.phone.input
    try:
        device.check_injection()
    except InjectionRefused as refusal:
        raise call.denied(str(refusal)) from None
    match call.args:
        case ["keyevent", *keys] if keys:
            for key in keys:
                if key != "--longpress":
                    await device.key(_key_code(key))
        case ["text", text]:
            if not text.isascii():
                raise Exit("java.lang.NullPointerException: no key for a character", 255)
            device.type(text.replace("%s", " "))
        case ["tap", _, _]:
            x, y = _numbers(call)
            await device.stroke([(x, y)], 0)
        case ["swipe", _, _, _, _] | ["swipe", _, _, _, _, _]:
            x1, y1, x2, y2, ms, *_ = [*_numbers(call), 300]
            await device.stroke([(x1, y1), (x2, y2)], ms)
        case _:
            raise call.unknown()


def _key_code(key: str) -> int:
    """Return the code for a key's name or number. An unknown name gives 0, as on a real phone."""
    return int(key) if key.isdecimal() else KEY_CODES.get(key.removeprefix("KEYCODE_").lower(), 0)


def _numbers(call: Call) -> list[int]:
    try:
        return [int(float(number)) for number in call.args[1:]]
    except (ValueError, OverflowError):
        raise Exit(f"Error: Invalid arguments for command: {call.args[0]}", 255) from None
