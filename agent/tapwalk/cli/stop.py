"""`tapwalk stop`."""

from __future__ import annotations

import click

from tapwalk import api
from tapwalk.daemon.home import Home
from tapwalk.daemon.options import home_option


@click.command()
@click.argument("job", type=click.IntRange(min=1))
@home_option
@api.json_option
def stop(job: int, home: Home, as_json: bool) -> None:
    """Stop one of the daemon's jobs at its next step.

    This returns once the run's outputs are written. The run can be resumed.
    """
    from tapwalk.daemon.client import Client
    from tapwalk.daemon.display import follow_job, print_job

    client = Client(home)
    client.stop(job)
    print_job(follow_job(client, job), as_json=as_json)
