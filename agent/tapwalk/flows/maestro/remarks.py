"""What an import has to say about a line of a Maestro file."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path


class Kind(StrEnum):
    DIFFERENT = "different"  # imported, with a small difference in meaning
    UNSUPPORTED = "unsupported"  # a flow cannot express it
    INVALID = "invalid"  # it is not Maestro's language


@dataclass(frozen=True, slots=True)
class Remark:
    """Its `text` never quotes a value, since any may be a password."""

    file: Path
    line: int
    command: str
    kind: Kind
    text: str

    @property
    def is_gap(self) -> bool:
        """Whether something was not imported, so that the flow must not be played."""
        return self.kind is not Kind.DIFFERENT


class NotImported(Exception):
    """What stands on this line has no translation. The message says why."""

    kind: Kind

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(cause)
        self.line = line


class Unsupported(NotImported):
    kind = Kind.UNSUPPORTED


class Invalid(NotImported):
    kind = Kind.INVALID


class Remarks:
    """Collects the remarks on one file. Each is about the `command` that is being translated."""

    def __init__(self, file: Path) -> None:
        self._file = file
        self.command = ""
        self.all: list[Remark] = []

    def differs(self, line: int, text: str) -> None:
        self.all.append(Remark(self._file, line, self.command, Kind.DIFFERENT, text))

    def gap(self, error: NotImported) -> Remark:
        self.all.append(gap := Remark(self._file, error.line, self.command, error.kind, str(error)))
        return gap
