"""`tapwalk status`."""

from __future__ import annotations

import click

from tapwalk import api
from tapwalk.daemon.home import Home
from tapwalk.daemon.options import home_option


@click.command()
@click.argument("job", type=click.IntRange(min=1), required=False)
@click.option("--follow", is_flag=True, help="Show progress until the job, or all, have ended.")
@home_option
@api.json_option
def status(job: int | None, follow: bool, home: Home, as_json: bool) -> None:
    """Show the daemon's phones and jobs, or one job."""
    from tapwalk.daemon import display
    from tapwalk.daemon.client import Client

    client = Client(home)
    if job is None:
        overview = display.follow_all(client) if follow else client.status()
        display.print_status(overview, as_json=as_json)
    else:
        found = display.follow_job(client, job) if follow else client.job(job)
        display.print_job(found, as_json=as_json)
