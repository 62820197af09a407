"""From the name or path that a user gives to an app that the phone can host."""

from __future__ import annotations

from pathlib import Path

from tapwalk.api import InputError
from tapwalk_plugins.phone.system.program import Program


def load_program(app: str) -> Program:
    path = Path(app).expanduser()
    if not path.exists():
        raise InputError(f"There is no recording or shipped app named {app!r}.")
    from tapwalk_plugins.phone.player import Player
    from tapwalk_plugins.phone.recording import load_recording

    return Player(load_recording(path))
