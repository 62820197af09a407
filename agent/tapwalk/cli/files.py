"""Writing a file that the user named."""

from __future__ import annotations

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
