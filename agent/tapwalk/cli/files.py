"""Writing a file that the user named."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

import click

from tapwalk import api


def write_output(path: Path, text: str, *runs: Path) -> None:
    if any(path.resolve() == (run / "run.db").resolve() for run in runs):
        raise api.InputError(f"{path} is the run itself. Choose another file.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="")
    except OSError as error:
        raise api.InputError(f"Cannot write {path}: {error.strerror}") from error
    click.echo(f"Wrote {path}", err=True)


def write_folder(path: Path, files: Mapping[str, bytes]) -> None:
    try:
        # It may replace an earlier folder of its own kind, which its first file marks.
        if path.exists() and any(path.iterdir()) and not (path / next(iter(files))).exists():
            raise api.InputError(f"{path} holds other files. Choose another --out.")
        for inner in {(path / name).parent for name in files} - {path}:
            for stale in filter(Path.is_file, inner.glob("*")):  # which may be of another app
                stale.unlink()
        for name, content in files.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(content)
    except OSError as error:
        raise api.InputError(f"Cannot write {path}: {error.strerror}") from error
    click.echo(f"Wrote {path}", err=True)
