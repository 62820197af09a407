"""`tapwalk diff`."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click

from tapwalk import api
from tapwalk.cli.files import write_output

_USUAL_GATES = ("findings", "gone", "changed", "added")
_BY_ENDING = {".html": "html", ".htm": "html", ".json": "json", ".xml": "junit", ".txt": "text"}


@click.command()
@click.argument("old", type=click.Path(path_type=Path))
@click.argument("new", type=click.Path(path_type=Path))
@click.option(
    "--format", "name", type=click.Choice(["text", "json", "html", "junit"]), help="[default: text]"
)
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    help="Write to this file, in the format that its ending names.",
)
@click.option(
    "--fail-on",
    multiple=True,
    type=click.Choice([*_USUAL_GATES, "not-reached", "partial", "none"]),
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
    from tapwalk.report.diff.junit import diff_junit

    found, gates = api.diff(old, new), [gate.replace("-", " ") for gate in fail_on]
    writers: dict[str, Callable[[], str]] = {
        "text": found.text,
        "json": lambda: json.dumps(found.summary(), indent=2) + "\n",
        "html": found.page,
        "junit": partial(diff_junit, found, gates),
    }
    if out:
        write_output(out, writers[name or _format_of(out)](), old, new)
    click.echo(writers["json" if as_json else "text" if out else name or "text"](), nl=False)
    if found.failing(gates) or ("partial" in gates and found.gaps):
        sys.exit(1)


def _format_of(out: Path) -> str:
    if (ending := out.suffix.lower()) not in _BY_ENDING:
        advice = f"For another, give --format, or end it in one of {', '.join(_BY_ENDING)}."
        click.echo(f"{out} gets plain text, as its ending names no format. {advice}", err=True)
    return _BY_ENDING.get(ending, "text")
