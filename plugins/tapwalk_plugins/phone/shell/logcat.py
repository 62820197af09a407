"""The `logcat` and `log` commands, which read and write the phone's log."""

from __future__ import annotations

import asyncio
from datetime import datetime

from tapwalk_plugins.phone.shell.call import Call, Exit
from tapwalk_plugins.phone.system.log import BUFFERS, ZONE, Entry, now

_LEVELS = "VDIWEFS"
_DEFAULT_BUFFERS = {"main", "system", "crash"}
_FORMATS = {
    "threadtime": "{stamp} {pid:5} {pid:5} {level} {tag:8}: {text}",
    "time": "{stamp} {level}/{tag:8}({pid:5}): {text}",
    "brief": "{level}/{tag:8}({pid:5}): {text}",
    "raw": "{text}",
}


async def log(call: Call) -> None:
    options, words = call.options("p:t:")
    flags = dict(options)
    level = flags.get("-p", "i")[:1].upper()
    if not level or level not in _LEVELS:
        raise Exit(f"log: bad priority '{flags['-p']}'")
    call.phone.log.write(
        "main", call.phone.new_pid(), level, flags.get("-t", "log"), " ".join(words)
    )


async def logcat(call: Call) -> None:
    options, specs = call.options("b:cdsv:t:T:", "pid=")
    flags, phone_log = dict(options), call.phone.log
    buffers = _buffers([value for name, value in options if name == "-b"])
    if "-c" in flags:
        phone_log.clear(buffers)
        return
    layout = _FORMATS.get(flags.get("-v", "threadtime"))
    if layout is None:
        raise Exit(f"logcat: Invalid parameter '{flags['-v']}' to -v")
    floors = _floors(["*:S", *specs] if "-s" in flags else specs)
    undivided = set(buffers) if len(buffers) > 1 else set()

    def lines(entry: Entry) -> list[str]:
        if entry.buffer not in buffers or flags.get("--pid", str(entry.pid)) != str(entry.pid):
            return []
        divider = [f"--------- beginning of {entry.buffer}"] if entry.buffer in undivided else []
        undivided.discard(entry.buffer)
        if _LEVELS.index(entry.level) < floors.get(entry.tag, floors["*"]):
            return divider
        stamp = entry.time.strftime("%m-%d %H:%M:%S.%f")[:-3]
        return [*divider, layout.format(stamp=stamp, **entry._asdict())]

    def follow(entry: Entry) -> None:
        call.print(*lines(entry))

    backlog = [entry for entry in phone_log.entries if entry.buffer in buffers]
    if since := flags.get("-T") or flags.get("-t"):
        backlog = _recent(backlog, since)
    call.print(*(line for entry in backlog for line in lines(entry)))
    if "-d" in flags or "-t" in flags:
        return
    phone_log.followers.append(follow)
    try:
        await asyncio.Event().wait()
    finally:
        phone_log.followers.remove(follow)


def _buffers(names: list[str]) -> set[str]:
    groups = {"all": set(BUFFERS), "default": _DEFAULT_BUFFERS} | {b: {b} for b in BUFFERS}
    buffers: set[str] = set()
    for name in ",".join(names or ["default"]).split(","):
        if name not in groups:
            raise Exit(f"logcat: Unknown buffer '{name}' listed for -b.")
        buffers |= groups[name]
    return buffers


def _floors(specs: list[str]) -> dict[str, int]:
    """Return the lowest level to show for each tag, from specs such as `ActivityManager:E *:S`."""
    floors = {"*": 0}
    for spec in specs:
        tag, _, level = spec.partition(":")
        floors[tag] = _LEVELS.find(level.upper())
        if floors[tag] < 0:
            raise Exit(f"logcat: Invalid filter expression '{spec}'.")
    return floors


def _recent(entries: list[Entry], since: str) -> list[Entry]:
    """Return the last N entries if `since` is a count, or else the entries from that time on."""
    if since.isdecimal():
        return entries[-max(1, int(since)) :]
    try:
        if " " in since:
            dated = since if since.count("-") == 2 else f"{now().year}-{since}"
            start = datetime.strptime(dated, "%Y-%m-%d %H:%M:%S.%f").replace(tzinfo=ZONE)
        else:
            start = datetime.fromtimestamp(float(since), ZONE)
    except (ValueError, OverflowError):
        raise Exit(f"logcat: -T '{since}' not in time format.") from None
    return [entry for entry in entries if entry.time >= start]
