"""The commands that a report offers. Each runs as it is pasted, in any folder."""

from __future__ import annotations

import shlex
import shutil
import sysconfig
from functools import cache
from pathlib import Path


def command(*arguments: object) -> str:
    return shlex.join([_program(), *map(str, arguments)])


@cache
def _program() -> str:
    """Name the program by its path, unless PATH leads to this very installation."""
    own = Path(sysconfig.get_path("scripts"), "tapwalk")
    found = shutil.which("tapwalk")
    return "tapwalk" if not own.exists() or (found and own.samefile(found)) else str(own)
