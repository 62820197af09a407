"""`tapwalk diff`."""

from __future__ import annotations

import json
import sys
from pathlib import Path

import click

from tapwalk import api
from tapwalk.cli.files import write_output

_USUAL_GATES = ("findings", "gone", "changed", "added")
_BY_ENDING = {".html": "html", ".json": "json"}


@click.command()
@click.argument("old", type=click.Path(path_type=Path))
@click.argument("new", type=click.Path(path_type=Path))
@click.option(
    "--format", "name", type=click.Choice(["text", "json", "html"]), help="[default: text]"
)
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    help="Write to this file, in the format that its ending names.",
)
@click.option(
    "--fail-on",
    multiple=True,
    type=click.Choice([*_USUAL_GATES, "not-reached", "none"]),
    default=_USUAL_GATES,
    help="What makes the exit status 1. May be repeated.  [default: the first four]",
)
@api.json_option
def diff(
    old: Path,
    new: Path,
    name: str | None,
    out: Path | None,
    fail_on: tuple[str, ...],
    as_json: bool,
) -> None:
    """Show what changed between two runs of an app.

    What the new run did not get to is "not reached", and never "gone".
    """
    found = api.diff(old, new)
    writers = {
        "text": found.text,
        "json": lambda: json.dumps(found.summary(), indent=2) + "\n",
        "html": found.page,
    }
    if out:
        write_output(out, writers[name or _BY_ENDING.get(out.suffix, "text")](), old, new)
    click.echo(writers["json" if as_json else "text" if out else name or "text"](), nl=False)
    if found.failing([gate.replace("-", " ") for gate in fail_on]):
        sys.exit(1)
