"""`tapwalk goto`."""

from __future__ import annotations

import sys
from pathlib import Path

import click

from tapwalk import api
from tapwalk.cli.files import write_output
from tapwalk.runs import registry


@click.command()
@click.argument("run", type=click.Path(path_type=Path))
@click.argument("screen")
@click.option("--device", metavar="DEVICE", help="The device to take there.  [default: the run's]")
@click.option(
    "--write",
    "--out",
    "path",
    type=click.Path(path_type=Path, allow_dash=True),
    metavar="FLOW",
    help="Write the flow to this file, or with -, print it. No device is used without --device.",
)
@api.settings_options
@api.json_option
def goto(
    run: Path,
    screen: str,
    device: str | None,
    path: Path | None,
    config: api.SettingsSource,
    as_json: bool,
) -> None:
    """Take the phone to a screen of a run's map, or write the flow that does.

    SCREEN is a name or an id, as the checklist shows them.
    """
    from tapwalk.runs.goto import plan_trip, travel

    trip = plan_trip(run, screen)
    file, failure, arrived = trip.flows[0], None, None
    if device is not None or path is None:
        settings = config.apply(registry.stored_settings(trip.run.settings, run))
        file, failure = travel(trip, trip.address if device is None else device, settings)
        arrived = failure is None
        outcome = f"Did not reach {trip.screen.name}: {failure}" if failure else None
        click.echo(outcome or f"Now on {trip.screen.name}.", err=as_json or bool(failure or path))
    if path and str(path) != "-":
        write_output(path, file.source.text, run)
    elif path and not as_json:
        click.echo(file.source.text, nl=False)
    if as_json:
        api.print_json(
            {
                "screen": trip.screen.id,
                "name": trip.screen.name,
                "arrived": arrived,
                "why": failure,
                "flow": file.source.text,
            }
        )
    sys.exit(1 if failure else 0)
