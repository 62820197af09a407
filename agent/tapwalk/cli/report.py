"""`tapwalk report`."""

from __future__ import annotations

from pathlib import Path

import click

from tapwalk import api
from tapwalk.cli.files import write_folder, write_output
from tapwalk.hooks import loader
from tapwalk.runs import registry

_BY_ENDING = {
    ".html": "html",
    ".htm": "html",
    ".md": "markdown",
    ".json": "json",
    ".dot": "dot",
    ".xml": "junit",
}


@click.command()
@click.argument("run", type=click.Path(path_type=Path))
@click.option(
    "--format",
    "name",
    metavar="FORMAT",
    help="html, markdown, json, junit, dot, recording or a plugin's.",
)
@click.option(
    "--out", type=click.Path(path_type=Path), help="Write the format here, not to standard output."
)
@api.json_option
def report(run: Path, name: str | None, out: Path | None, as_json: bool) -> None:
    """Report on a run, finished or not. It needs no device.

    With no options, this writes the run's files afresh and prints its summary.
    """
    from tapwalk.console.plain import plain_console
    from tapwalk.console.summary import print_summary
    from tapwalk.report.outputs import FORMATS, write_outputs

    formats = [*FORMATS, *loader.offered("reports")]
    if out and not (name := name or _BY_ENDING.get(out.suffix.lower())):
        raise api.InputError(f"{out}: give --format, or end it in one of {', '.join(_BY_ENDING)}.")
    if name and name not in formats:
        raise api.InputError(f"There is no format called {name}. {api.suggest(name, formats)}")
    found = api.read_report(run)
    if not name:
        write_outputs(found)
    else:
        written = FORMATS[name](found) if name in FORMATS else registry.written_as(name, found)
        if not isinstance(written, str):
            write_folder(out or run / name, written)
        elif out:
            write_output(out, written, run)
        elif not as_json:
            click.echo(written, nl=False)
    if as_json:
        api.print_json(found.summary())
    elif not name:
        print_summary(found, plain_console())
