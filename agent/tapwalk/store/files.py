"""Writes a file so that a kill leaves the old one or the new one, and never half of either."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path


def replace_file(path: Path, content: bytes | Iterable[str]) -> None:
    draft = path.with_name(f".{path.name}.part")
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, bytes):
        draft.write_bytes(content)
    else:
        with draft.open("w", encoding="utf-8", errors="replace", newline="") as file:
            file.writelines(content)
    draft.replace(path)
