"""Runs a shell line."""

from __future__ import annotations

import asyncio
import re
from functools import partial

from tapwalk_plugins.phone.shell import (
    activities,
    conditions,
    device,
    dumpsys,
    events,
    logcat,
    packages,
    processes,
    toybox,
)
from tapwalk_plugins.phone.shell.call import Call, Exit, Pipes, Utility
from tapwalk_plugins.phone.shell.parser import Command, ShellSyntaxError, expand, parse
from tapwalk_plugins.phone.system.phone import Phone

_ASSIGNMENT = re.compile(r"(\w+)=(.*)", re.DOTALL)
_PREFIXES = ("exec", "export", "toybox")
"""Words that are skipped at the start of a command, because they have no effect here."""
_SERVICES_NEEDED = {
    "am": "activity",
    "input": "input",
    "monkey": "activity",
    "pm": "package",
    "settings": "settings",
    "svc": "power",
    "wm": "window",
}
_CMD_SERVICES: dict[str, Utility] = {
    "activity": activities.am,
    "connectivity": conditions.connectivity,
    "package": packages.pm,
    "statusbar": device.statusbar,
    "uimode": conditions.uimode,
    "wifi": conditions.wifi,
    "window": device.wm,
}


async def _cmd(call: Call) -> None:
    service, *call.args = call.args or [""]
    utility = _CMD_SERVICES.get(service)
    if utility is None or not call.phone.booted:
        raise Exit(f"cmd: Can't find service: {service}", 20)
    await utility(call)


UTILITIES: dict[str, Utility] = {
    "am": activities.am,
    "app_process": processes.app_process,
    "cat": toybox.cat,
    "cmd": _cmd,
    "content": conditions.content,
    "date": toybox.date,
    "dd": toybox.dd,
    "dumpsys": dumpsys.dumpsys,
    "echo": toybox.echo,
    "false": toybox.false,
    "getevent": events.getevent,
    "getprop": device.getprop,
    "grep": toybox.grep,
    "input": device.send_input,
    "kill": processes.kill,
    "log": logcat.log,
    "logcat": logcat.logcat,
    "ls": toybox.ls,
    "md5sum": toybox.md5sum,
    "monkey": activities.monkey,
    "pidof": processes.pidof,
    "pkill": processes.pkill,
    "pm": packages.pm,
    "ps": processes.ps,
    "rm": toybox.rm,
    "screencap": device.screencap,
    "sendevent": events.sendevent,
    "setprop": device.setprop,
    "settings": device.settings,
    "sleep": toybox.sleep,
    "stat": toybox.stat,
    "svc": conditions.svc,
    "true": toybox.true,
    "wm": device.wm,
}


async def run_line(phone: Phone, line: str, pipes: Pipes) -> int:
    try:
        pipelines = parse(line)
    except ShellSyntaxError as error:
        pipes.stderr(f"/system/bin/sh: syntax error: {error}\n".encode())
        return 1
    await phone.schedule.moment()
    await phone.pace.spend(phone.pace.costs.call)
    variables = {"?": "0"}
    for after, commands in pipelines:
        if after == ";" or (after == "&&") == (variables["?"] == "0"):
            variables["?"] = str(await _run_pipeline(phone, commands, variables, pipes))
    await phone.schedule.moment()
    return int(variables["?"])


async def _run_pipeline(
    phone: Phone, commands: list[Command], variables: dict[str, str], pipes: Pipes
) -> int:
    *earlier, last = commands
    if not earlier:
        return await _run_command(phone, last, variables, pipes)
    pipe = asyncio.StreamReader(limit=2**24)
    writing = asyncio.create_task(
        _run_pipeline(phone, earlier, variables, pipes._replace(stdout=pipe.feed_data))
    )
    writing.add_done_callback(lambda _: pipe.feed_eof())
    try:
        return await _run_command(phone, last, variables, pipes._replace(stdin=pipe))
    finally:
        writing.cancel()


async def _run_command(
    phone: Phone, command: Command, variables: dict[str, str], pipes: Pipes
) -> int:
    words = [expand(word, variables) for word in command.words]
    while words and (words[0] in _PREFIXES or _ASSIGNMENT.fullmatch(words[0])):
        if assignment := _ASSIGNMENT.fullmatch(words.pop(0)):
            variables[assignment[1]] = assignment[2]
    if not words:
        return 0
    call = Call(phone, words[0].removeprefix("/system/bin/"), words[1:], variables, pipes)
    try:
        for operator, target in command.redirects:
            _redirect(call, operator, expand(target, variables))
        if call.name not in UTILITIES:
            cause = "inaccessible or not found" if phone.api >= 29 else "not found"
            raise Exit(f"/system/bin/sh: {words[0]}: {cause}", 127)
        if not phone.booted and call.name in _SERVICES_NEEDED:
            raise Exit(f"cmd: Can't find service: {_SERVICES_NEEDED[call.name]}", 20)
        await UTILITIES[call.name](call)
    except Exit as stop:
        if stop.message:
            call.pipes.stderr(f"{stop.message}\n".encode(errors="replace"))
        return stop.status
    return 0


def _redirect(call: Call, operator: str, path: str) -> None:
    pipes = call.pipes
    if operator == "<":
        stdin = asyncio.StreamReader()
        stdin.feed_data(b"" if path == "/dev/null" else call.read(path))
        stdin.feed_eof()
        call.pipes = pipes._replace(stdin=stdin)
        return
    if "&" in operator:
        sink = pipes.stdout if operator.endswith("1") else pipes.stderr
    else:
        sink = partial(_append, call, path)
        if path != "/dev/null":
            call.write(path, b"")
    to_stderr = operator.startswith("2")
    call.pipes = pipes._replace(stderr=sink) if to_stderr else pipes._replace(stdout=sink)


def _append(call: Call, path: str, data: bytes) -> None:
    if path != "/dev/null":
        call.write(path, call.read(path) + data)
