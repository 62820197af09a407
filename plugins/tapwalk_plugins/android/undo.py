"""Remembers how to undo what a run changes on the phone."""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterator
from contextlib import suppress

from tapwalk_plugins.android.adb import Link

_NOTE = "/data/local/tmp/tapwalk.undo"


class UndoList:
    """The commands that undo each change, by name. They are kept on the phone, to survive a kill.

    A new list starts with whatever a killed run has left there.
    """

    def __init__(self, link: Link) -> None:
        self._link = link
        self._commands: dict[str, str] = {}
        with suppress(ValueError):
            self._commands = json.loads(link.shell(f"cat {_NOTE}"))

    def __contains__(self, name: str) -> bool:
        return name in self._commands

    def __iter__(self) -> Iterator[str]:
        """Yield the names, latest first."""
        return reversed(list(self._commands))

    def save(self, name: str, commands: list[str]) -> None:
        """Call this before making a change. If it is made again, the first commands stand."""
        if name not in self:
            self._write(self._commands | {name: "; ".join(commands)})

    def undo(self, name: str) -> None:
        self._link.shell(self._commands[name])
        self._write({other: undo for other, undo in self._commands.items() if other != name})

    def _write(self, commands: dict[str, str]) -> None:
        note = shlex.quote(json.dumps(commands))
        self._link.shell(f"echo {note} > {_NOTE}" if commands else f"rm -f {_NOTE}")
        self._commands = commands
