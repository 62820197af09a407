"""Everyday commands for files and text."""

from __future__ import annotations

import asyncio
import hashlib
import re

from tapwalk_plugins.phone.shell.call import Call, Exit
from tapwalk_plugins.phone.system.log import now


async def true(call: Call) -> None:
    """Succeed."""


async def false(call: Call) -> None:
    raise Exit


async def echo(call: Call) -> None:
    if call.args[:1] == ["-n"]:
        call.pipes.stdout(" ".join(call.args[1:]).encode())
    else:
        call.print(" ".join(call.args))


async def sleep(call: Call) -> None:
    try:
        await asyncio.sleep(float(*call.args[:1]))
    except ValueError:
        raise Exit(f"sleep: Not a number '{call.args[0]}'") from None


async def date(call: Call) -> None:
    moment = now()
    layout = call.args[0] if call.args else "+%a %b %d %H:%M:%S %Z %Y"
    if not layout.startswith("+"):
        raise Exit("date: cannot set date: Operation not permitted")
    special = {"%s": str(int(moment.timestamp())), "%N": f"{moment.microsecond * 1000:09}"}
    call.print(
        moment.strftime(re.sub("%.", lambda code: special.get(code[0], code[0]), layout[1:]))
    )


async def cat(call: Call) -> None:
    for path in call.args:
        call.pipes.stdout(call.read(path))
    while not call.args and (data := await call.pipes.stdin.read(2**16)):
        call.pipes.stdout(data)


async def dd(call: Call) -> None:
    given = dict(operand.partition("=")[::2] for operand in call.args)
    content = call.read(given.get("if", ""))
    try:
        size, skip = int(given.get("bs", 512)), int(given.get("skip", 0))
        count = int(given.get("count", len(content)))
    except ValueError:
        raise Exit("dd: not integer") from None
    copied = content[size * skip : size * (skip + count)]
    call.pipes.stdout(copied)
    call.pipes.stderr(f"{len(copied)} bytes copied\n".encode())


async def stat(call: Call) -> None:
    match call.args:
        case ["-c", "%s", path]:
            call.print(str(len(call.read(path))))
        case _:
            raise Exit("stat: only -c %s is known")


async def ls(call: Call) -> None:
    for path in call.options("1a")[1] or ["/"]:
        names = call.phone.files.listing(path)
        if names is None:
            call.read(path)
        call.print(*([path] if names is None else names))


async def rm(call: Call) -> None:
    options, paths = call.options("frR")
    for path in paths:
        if not call.phone.files.remove(path) and "-f" not in dict(options):
            raise Exit(f"rm: {path}: No such file or directory")


async def md5sum(call: Call) -> None:
    for path in call.args:
        call.print(f"{hashlib.md5(call.read(path), usedforsecurity=False).hexdigest()}  {path}")


async def grep(call: Call) -> None:
    options, operands = call.options("EFcie:m:qv")
    flags = dict(options)
    patterns = [value for name, value in options if name == "-e"] or operands[:1]
    if not patterns or not flags.get("-m", "0").isdecimal():
        raise Exit("grep: bad arguments", 2)
    if "-F" in flags:
        patterns = [re.escape(pattern) for pattern in patterns]
    elif "-E" not in flags:
        patterns = [_from_basic(pattern) for pattern in patterns]
    try:
        wanted = re.compile("|".join(patterns), re.IGNORECASE if "-i" in flags else 0)
    except re.error as error:
        raise Exit(f"grep: bad regex: {error}", 2) from None
    found = 0
    async for line in call.pipes.stdin:
        text = line.decode(errors="replace").removesuffix("\n")
        if bool(wanted.search(text)) == ("-v" in flags):
            continue
        found += 1
        if not flags.keys() & {"-c", "-q"}:
            call.print(text)
        if "-q" in flags or str(found) == flags.get("-m"):
            break
    if "-c" in flags:
        call.print(str(found))
    if not found:
        raise Exit


def _from_basic(pattern: str) -> str:
    """Convert a basic regular expression, in which `|+?(){}` are special only after a backslash."""
    return re.sub(r"(\\?)([|+?(){}])", lambda m: m[2] if m[1] else f"\\{m[2]}", pattern)
