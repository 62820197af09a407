"""Paths as a person types them."""

from __future__ import annotations

from pathlib import Path

from tapwalk.errors import InputError


def absolute_path(typed: Path | str, folder: Path = Path()) -> Path:
    """Expand `~`, and start a relative path at `folder`."""
    try:
        return (folder / Path(typed).expanduser()).absolute()
    except RuntimeError:
        user = Path(typed).parts[0]
        raise InputError(f"{typed}: there is no home folder {user}. Did you mean ~/?") from None
