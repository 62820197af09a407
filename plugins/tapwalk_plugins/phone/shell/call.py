"""What a command is given when it runs."""

from __future__ import annotations

import asyncio
import getopt
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import NamedTuple

from tapwalk_plugins.phone.system.phone import Phone


class Pipes(NamedTuple):
    stdin: asyncio.StreamReader
    stdout: Callable[[bytes], object]
    stderr: Callable[[bytes], object]


class Exit(Exception):
    """Ends a command with a status other than 0, and perhaps a message on standard error."""

    def __init__(self, message: str = "", status: int = 1) -> None:
        super().__init__(message)
        self.message = message
        self.status = status


@dataclass
class Call:
    """One run of a shell command: the phone, the arguments, the variables and the pipes."""

    phone: Phone
    name: str
    args: list[str]
    variables: dict[str, str]
    pipes: Pipes

    def print(self, *lines: str) -> None:
        if lines:
            self.pipes.stdout("".join(f"{line}\n" for line in lines).encode(errors="replace"))

    def options(self, short: str, *long: str) -> tuple[list[tuple[str, str]], list[str]]:
        """Parse the arguments with getopt, and return the options and the operands."""
        try:
            return getopt.gnu_getopt(self.args, short, list(long))
        except getopt.GetoptError as error:
            raise Exit(f"{self.name}: Unknown option '{error.opt}'") from None

    def read(self, path: str) -> bytes:
        content = self.phone.files.read(path)
        if content is None:
            raise Exit(f"{self.name}: {path}: No such file or directory")
        return content

    def write(self, path: str, content: bytes) -> None:
        try:
            self.phone.files.write(path, content)
        except PermissionError as error:
            raise Exit(f"{self.name}: can't create {path}: {error}") from None

    def denied(self, reason: str) -> Exit:
        return Exit(
            f"\nException occurred while executing '{self.args[0]}':\n"
            f"java.lang.SecurityException: {reason}\n\tat android.os.Binder.execTransact",
            255,
        )

    def require(self, permission: str) -> None:
        """Fail if the phone's maker has taken the permissions that change things from the shell."""
        if self.phone.maker.refuses_changes:
            raise self.denied(f"Permission denial: requires android.permission.{permission}")

    def unknown(self) -> Exit:
        return Exit(f"Unknown command: {' '.join(self.args)}", 255)


Utility = Callable[[Call], Awaitable[None]]
