"""`tapwalk import`."""

from __future__ import annotations

import sys
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from tapwalk import api

if TYPE_CHECKING:
    from tapwalk.flows.maestro.importer import Imported


@click.command("import")
@click.argument("source", type=click.Path(path_type=Path))
@click.option(
    "--out",
    required=True,
    type=click.Path(path_type=Path),
    help="The TOML file to write or, for a folder, the folder.",
)
@click.option("--force", is_flag=True, help="Replace files that are there already.")
@api.json_option
def import_(source: Path, out: Path, force: bool, as_json: bool) -> None:
    """Turn Maestro flows into tapwalk flows.

    SOURCE is a YAML file, which is imported with its subflows, or a folder. What a flow cannot
    express is named by file and line. The exit status is then 1, and that flow cannot be played
    until you have edited it.
    """
    from tapwalk.flows.maestro.importer import import_maestro

    imported = import_maestro(source, out)
    imported.write(overwrite=force)
    if as_json:
        api.print_json(imported.summary())
    else:
        _print(imported, out)
    sys.exit(0 if imported.is_whole else 1)


def _print(imported: Imported, out: Path) -> None:
    from tapwalk.flows.maestro.draft import NOT_IMPORTED
    from tapwalk.ui.text import counted

    for heading, is_gap in (("Imported with a difference", False), ("Not imported", True)):
        places = defaultdict(list)
        for remark in (each for each in imported.remarks if each.is_gap == is_gap):
            what = ": ".join(filter(None, [remark.command, remark.text]))
            places[what].append(f"    {remark.file}:{remark.line}")
        if places:
            lines = (line for what, where in places.items() for line in (f"  {what}", *where))
            click.echo("\n".join([f"{heading}:", *lines, ""]))
    unfinished = [f"  {flow.out}" for flow in imported.flows if not flow.is_whole]
    whole = len(imported.flows) - len(unfinished)
    click.echo(f"Wrote {counted(len(imported.flows), 'flow')} for {out}, {whole} of them whole.")
    if unfinished:
        advice = f'To play these, replace each "{NOT_IMPORTED}" step in them and their subflows:'
        click.echo("\n".join([advice, *unfinished]))
