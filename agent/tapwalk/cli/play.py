"""`tapwalk play`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import click

from tapwalk import api
from tapwalk.cli.options import clear_data_option, plugin_option, secrets_option, variables_option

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
    help="An adb serial, browser, browser:PROFILE_FOLDER, virtual:NAME or virtual:PATH.  "
    "[default: the only one attached]",
)
@click.option("--app", metavar="APP", help="Play on this app, and not the one that the flow names.")
@csv_option
@encoding_option
@variables_option
@click.option(
    "--tag",
    "flows__tags",
    multiple=True,
    metavar="TAG",
    help="Of a folder, play only the flows with this tag. May be repeated.",
)
@click.option(
    "--skip-tag",
    "flows__skip_tags",
    multiple=True,
    metavar="TAG",
    help="Of a folder, leave out the flows with this tag. May be repeated.",
)
@click.option("--dry-run", is_flag=True, help="Check the files, and show which column goes where.")
@click.option(
    "--settings-of",
    type=click.Path(path_type=Path),
    metavar="RUN",
    help="Start from the settings of this run, and not from tapwalk.toml.",
)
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
    settings_of: Path | None,
    out: Path | None,
    config: api.SettingsSource,
    as_json: bool,
    verbose: bool,
    **flags: object,
) -> None:
    """Play a flow, once or for each row of a CSV file.

    FLOW can also be a folder. Its flows are then played in turn, into one report.
    """
    if settings_of:
        from tapwalk.runs.play import settings_for_replay

        settings = config.apply(settings_for_replay(settings_of), **flags)
    else:
        settings = config.load(**flags)
    if dry_run:
        from tapwalk.flows.job import load_job
        from tapwalk.flows.secrets import Secrets

        job = load_job(flow, csv, encoding, secrets := Secrets(settings))
        lacking = (use for file in job.files for use in secrets.lacking(file, job.variable_columns))
        needs = {
            f"${use.variable.env}" if use.variable.env else f"--var {use.name}" for use in lacking
        }
        mapping = job.mapping() | {"needs": sorted(needs)}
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
    console.print(Text("\n".join(mapping["flows"])) if mapping["flows"] else table)
    for name, column in mapping["variables"].items():
        console.print(Text(f"The variable {name} takes column {column}."))
    if mapping["needs"]:
        console.print(Text(f"\nTo be played, it needs: {', '.join(mapping['needs'])}", "yellow"))
    if mapping["unused"]:
        console.print(Text(f"\nNo step takes: {', '.join(mapping['unused'])}", "yellow"))
    console.print("\nThe files are in order. No device was touched.")
