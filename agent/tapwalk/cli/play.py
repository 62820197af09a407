"""`tapwalk play`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import click

from tapwalk import api
from tapwalk.cli.options import clear_data_option, plugin_option, secrets_option

csv_option = click.option(
    "--csv",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Play the flow once for each row of FILE.",
)
encoding_option = click.option(
    "--encoding",
    default="utf-8",
    show_default=True,
    metavar="NAME",
    help="The encoding of the CSV file.",
)


@click.command()
@click.argument("flow", type=click.Path(path_type=Path))
@click.option(
    "--device",
    default="",
    metavar="DEVICE",
    help="An adb serial, browser, virtual:NAME or virtual:PATH.  [default: the only one attached]",
)
@click.option("--app", metavar="APP", help="Play on this app, and not the one that the flow names.")
@csv_option
@encoding_option
@click.option("--dry-run", is_flag=True, help="Check the files, and show which column goes where.")
@secrets_option
@plugin_option
@clear_data_option
@api.out_option
@api.settings_options
@api.json_option
@api.verbose_option
def play(
    flow: Path,
    device: str,
    app: str | None,
    csv: Path | None,
    encoding: str,
    dry_run: bool,
    out: Path | None,
    config: api.SettingsSource,
    as_json: bool,
    verbose: bool,
    **flags: object,
) -> None:
    """Play a flow, once or for each row of a CSV file."""
    settings = config.load(**flags)
    if dry_run:
        from tapwalk.flows.job import plan_play
        from tapwalk.flows.secrets import Secrets

        mapping = plan_play(flow, csv, encoding, Secrets(settings)).mapping()
        (api.print_json if as_json else _print_mapping)(mapping)
        return
    report = api.watch_run(
        lambda watcher: api.play(
            flow,
            app=app,
            device=device,
            csv=csv,
            encoding=encoding,
            out=out,
            settings=settings,
            watcher=watcher,
        ),
        as_json=as_json,
        verbose=verbose,
    )
    sys.exit(report.exit_status)


def _print_mapping(mapping: Any) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table("step", "does", "takes", "in rows", box=None, header_style="dim")
    rows = mapping["rows"]
    for step in mapping["steps"]:
        span = f"1 to {rows}" if step["in_loop"] and rows > 1 else "1"
        table.add_row(str(step["step"]), Text(step["what"]), Text(step["source"] or ""), span)
    console = Console(highlight=False)
    console.print(table)
    if mapping["unused"]:
        console.print(Text(f"\nNo step takes: {', '.join(mapping['unused'])}", "yellow"))
    console.print("\nThe files are in order. No device was touched.")
