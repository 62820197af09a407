"""`tapwalk status`."""

from __future__ import annotations

from pathlib import Path

import click

from tapwalk import api
from tapwalk.daemon.home import Home
from tapwalk.daemon.options import home_option, job_number
from tapwalk.hosts.options import pool_option, required_store, server_option, store_option


@click.command()
@click.argument("job", required=False)
@click.option("--follow", is_flag=True, help="Show progress until the job, or all, have ended.")
@home_option
@server_option
@store_option
@pool_option
@click.option(
    "--out",
    type=click.Path(path_type=Path),
    metavar="RUN",
    help="Fetch a server's job into this folder, or each job of a batch into a folder in it.",
)
@api.json_option
def status(
    job: str | None,
    follow: bool,
    home: Home,
    server: str | None,
    store: str | None,
    pool: str,
    out: Path | None,
    as_json: bool,
) -> None:
    """Show the phones and jobs of the daemon, or the pools and jobs of a server.

    JOB shows one job, or one batch of a server.
    """
    from tapwalk.daemon import display
    from tapwalk.daemon.client import Client

    if out and not (server and job):
        raise click.UsageError("--out fetches a job from a server. Give JOB and --server.")
    if server:
        from tapwalk.hosts import commands

        fetch = (required_store(store), api.absolute_path(out)) if out else None
        commands.status(server, job, pool, fetch, follow=follow, as_json=as_json)
        return
    client = Client(home)
    if job is None:
        overview = display.follow_all(client) if follow else client.status()
        display.print_status(overview, as_json=as_json)
    else:
        number = job_number(job)
        found = display.follow_job(client, number) if follow else client.job(number)
        display.print_job(found, as_json=as_json)
