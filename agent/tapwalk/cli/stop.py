"""`tapwalk stop`."""

from __future__ import annotations

import click

from tapwalk import api
from tapwalk.daemon.home import Home
from tapwalk.daemon.options import home_option, job_number
from tapwalk.hosts.options import server_option


@click.command()
@click.argument("job")
@home_option
@server_option
@api.json_option
def stop(job: str, home: Home, server: str | None, as_json: bool) -> None:
    """Stop a job of the daemon, or a job or batch of a server, at its next step.

    This returns once the run's outputs are written. The run can be resumed.
    """
    from tapwalk.daemon.client import Client
    from tapwalk.daemon.display import follow_job, print_job

    if server:
        from tapwalk.hosts import commands

        commands.stop(server, job, as_json=as_json)
        return
    client, number = Client(home), job_number(job)
    client.stop(number)
    print_job(follow_job(client, number), as_json=as_json)
