"""What `submit`, `status` and `stop` do when they are given a Temporal server."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click

from tapwalk.daemon.client import Json
from tapwalk.daemon.jobs import JobRequest, JobState
from tapwalk.errors import TapwalkError
from tapwalk.hosts.client import connected
from tapwalk.hosts.collection import collect, folder_in_batch
from tapwalk.hosts.display import exit_status_of, follow_jobs, print_jobs, print_overview
from tapwalk.hosts.shared_store import SharedStore
from tapwalk.hosts.submission import Terms, subject_of, submit_batch
from tapwalk.report.commands import command


def submit(
    address: str,
    store: str,
    requests: Sequence[JobRequest],
    terms: Terms,
    *,
    wait: bool,
    as_json: bool,
) -> int:
    """Queue the requests, which all name one folder, and return the exit status."""
    shared, out = SharedStore(store), Path(requests[0].run)
    if requests[1:]:
        requests = [
            each.model_copy(update={"run": str(folder_in_batch(out, number, subject_of(each)))})
            for number, each in enumerate(requests, start=1)
        ]
    with connected(address) as server:
        names = submit_batch(server, shared, requests, terms)
        name = names[0].rpartition("-")[0] if names[1:] else names[0]
        options = ("--server", address, "--store", shared.url, "--follow", "--out", out)
        later = f"To get the results, run: {command('status', name, *options)}"
        if not server.hosts_of(terms.pool):
            click.echo(f"No worker has served the pool {terms.pool} lately.", err=True)
        if not wait:
            print_jobs(server, server.jobs(names), as_json=as_json)
            click.echo(later, err=True)
            return 0
        try:
            jobs = _collected(shared, follow_jobs(partial(server.jobs, names), len(names)), out)
        except KeyboardInterrupt:
            ending = command("stop", name, "--server", address)
            raise TapwalkError(f"{name} goes on. To end it, run: {ending}\n{later}") from None
        except TapwalkError as error:
            raise TapwalkError(f"{error}\n{later}") from error
        print_jobs(server, jobs, as_json=as_json)
        return exit_status_of(jobs)


def status(
    address: str,
    name: str | None,
    pool: str,
    fetch: tuple[str, Path] | None,
    *,
    follow: bool,
    as_json: bool,
) -> None:
    """Show a job, a batch or all. `fetch` holds the store, and the folder to bring the runs to."""
    with connected(address) as server:
        jobs = server.jobs(server.names_in(name)) if name else server.recent()
        if follow:
            jobs = follow_jobs(partial(server.jobs, [job["id"] for job in jobs]), len(jobs))
        if fetch:
            jobs = _collected(SharedStore(fetch[0]), jobs, fetch[1])
        if name:
            print_jobs(server, jobs, as_json=as_json)
        else:
            print_overview(server, jobs, {pool}, as_json=as_json)


def stop(address: str, name: str, *, as_json: bool) -> None:
    with connected(address) as server:
        names = server.names_in(name)

        def stopping() -> list[Json]:
            jobs = server.jobs(names)
            # Those that wait go first, or each would start as the one before it stops.
            for state in (JobState.WAITING, JobState.RUNNING):
                for job in (job for job in jobs if job["state"] == state):
                    server.stop(job)
            return jobs

        print_jobs(server, follow_jobs(stopping, len(names)), as_json=as_json)


def _collected(store: SharedStore, jobs: list[Json], out: Path) -> list[Json]:
    def fetched(job: Json) -> Json:
        if job["exit_status"] is None:
            click.echo(f"Job {job['id']} has not ended, so it is not fetched.", err=True)
            return job
        number = job["id"].rpartition("-")[2]
        return collect(store, job, folder_in_batch(out, number, job["app"]) if jobs[1:] else out)

    return list(map(fetched, jobs))
