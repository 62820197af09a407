"""The jobs of a Temporal server on the terminal: as they change, and in one summary."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from rich.text import Text

from tapwalk.console.options import print_json
from tapwalk.console.plain import plain_console
from tapwalk.daemon.client import Json, Patience
from tapwalk.daemon.display import follow, is_at_a_limit, print_job
from tapwalk.hosts.client import Server
from tapwalk.ui.text import counted

_SECONDS_TO_RESTART = 600
_JOBS_A_SECOND = 30  # that are asked about
_STYLES = {"passed": "bold green", "at a limit": "bold yellow", "stopped": "bold yellow"}


def follow_jobs(ask: Callable[[], list[Json]], count: int) -> list[Json]:
    """Show the jobs that `ask` returns until all have ended, and return them."""

    def running_first(answer: Json) -> list[Json]:
        return sorted(answer["jobs"], key=lambda job: job["state"] == "waiting")

    pause = 0.5 + count / _JOBS_A_SECOND
    patience = Patience("The Temporal server", pause, _SECONDS_TO_RESTART)
    return list(follow(lambda: {"jobs": ask()}, running_first, patience)["jobs"])


def exit_status_of(jobs: list[Json]) -> int:
    """A job that did not run outweighs one that has findings."""
    return max(int(job["exit_status"] or 0) for job in jobs)


def print_jobs(server: Server, jobs: list[Json], *, as_json: bool) -> None:
    """Print one job as the daemon's are printed, or else a batch with its verdict."""
    submit = f"tapwalk submit --server {server.address} --pool {jobs[0]['pool']}"
    if len(jobs) == 1:
        print_job(jobs[0], as_json=as_json, submit=submit)
        return
    batch, verdicts = jobs[0]["id"].rpartition("-")[0], Counter(map(_verdict_on, jobs))
    has_ended = all(job["exit_status"] is not None for job in jobs)
    if as_json:
        status = exit_status_of(jobs) if has_ended else None
        print_json({"id": batch, "exit_status": status, "counts": verdicts, "jobs": jobs})
        return
    for job in jobs:
        print_job(job, as_json=False, submit=submit)
    tally = Text(", ").join(
        Text(f"{count} {verdict}", _STYLES.get(verdict, "bold red" if has_ended else ""))
        for verdict, count in verdicts.most_common()
    )
    plain_console().print(Text.assemble(f"\nBatch {batch}, {counted(len(jobs), 'job')}: ", tally))


def print_overview(server: Server, jobs: list[Json], pools: set[str], *, as_json: bool) -> None:
    hosts = {pool: server.hosts_of(pool) for pool in sorted(pools | {job["pool"] for job in jobs})}
    if as_json:
        print_json({"server": server.address, "pools": hosts, "jobs": jobs})
        return
    console = plain_console()
    for pool, names in hosts.items():
        served = ", ".join(names) or "no worker"
        console.print(Text.assemble((f"Pool {pool}", "bold"), f"  lately served by {served}"))
    console.print("" if jobs else "\nNo jobs.")
    for job in jobs:
        print_job(job, as_json=False)


def _verdict_on(job: Json) -> str:
    if job["state"] != "done":
        return "could not be run" if job["state"] == "failed" else str(job["state"])
    if job["exit_status"]:
        return "did not pass"
    return "at a limit" if is_at_a_limit(job["result"]) else "passed"
