"""Commands for the radios, dark mode, rotation and the media store."""

from __future__ import annotations

from tapwalk_plugins.phone.shell.call import Call, Exit

_STAY_ON = {"true": "7", "false": "0", "ac": "1", "usb": "2", "wireless": "4"}


async def svc(call: Call) -> None:
    phone = call.phone
    match call.args:
        case ["power", "stayon", source] if source in _STAY_ON:
            phone.put_setting("global", "stay_on_while_plugged_in", _STAY_ON[source])
        case ["wifi" | "data", _] if phone.api < 26:
            raise Exit("Killed", 137)  # It needs root.
        case ["wifi", "enable" | "disable" as word]:
            phone.conditions.set_wifi(on=word == "enable")
        case ["data", "enable" | "disable" as word]:
            phone.put_setting("global", "mobile_data", str(int(word == "enable")))
        case _:
            raise call.unknown()
    phone.conditions.announce()


async def wifi(call: Call) -> None:
    match call.args:
        case ["set-wifi-enabled", "enabled" | "disabled" as word] if call.phone.api >= 30:
            call.phone.conditions.set_wifi(on=word == "enabled")
            call.phone.conditions.announce()
        case _:
            raise call.unknown()


async def connectivity(call: Call) -> None:
    conditions = call.phone.conditions
    match call.args:
        case _ if call.phone.api < 28:
            raise Exit("No shell command implementation.", 0)
        case ["airplane-mode"]:
            call.print("enabled" if conditions.is_in_flight else "disabled")
        case ["airplane-mode", "enable" | "disable" as word]:
            conditions.set_airplane_mode(on=word == "enable")
            conditions.announce()
        case _:
            raise call.unknown()


async def uimode(call: Call) -> None:
    conditions = call.phone.conditions
    match call.args:
        case _ if call.phone.api < 26:
            raise Exit("No shell command implementation.", 0)
        case ["night"]:
            pass
        case ["night", "yes" | "no" | "auto" as mode]:
            conditions.night = mode
            conditions.announce()
        case _:
            raise call.unknown()
    call.print(f"Night mode: {conditions.night}")


def user_rotation(call: Call) -> None:
    """Carry out `wm user-rotation`, or `wm set-user-rotation` as Android 10 and 11 call it."""
    phone, system = call.phone, call.phone.settings["system"]
    name = "user-rotation" if phone.api >= 31 else "set-user-rotation" if phone.api >= 29 else ""
    match call.args[1:] if call.args[0] == name else None:
        case [] if phone.api >= 31:
            is_locked = system.get("accelerometer_rotation") == "0"
            call.print(f"lock {system.get('user_rotation', '0')}" if is_locked else "free")
        case ["free"]:
            system["accelerometer_rotation"] = "1"
        case ["lock", "0" | "1" | "2" | "3" as turns]:
            system |= {"accelerometer_rotation": "0", "user_rotation": turns}
        case _:
            raise call.unknown()
    phone.conditions.announce()


async def content(call: Call) -> None:
    options, operands = call.options("", "uri=", "method=", "arg=", "projection=")
    given, media = dict(options), call.phone.media
    if operands == ["call"] and given.get("--method") == "scan_file" and call.phone.api >= 30:
        media.scan(given.get("--arg", ""))
        call.print("Result: Bundle[mParcelledData.dataSize=160]")
    elif operands == ["query"] and given.get("--uri") == "content://media/external/images/media":
        photos = (each for each in media.newest_first() if each.is_photo)
        for row, photo in enumerate(photos):
            call.print(f"Row: {row} _id={1000 + row}, _display_name={photo.name}")
    else:
        raise Exit("Error while accessing provider:media", 0)
