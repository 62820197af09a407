"""Jobs and phones on the terminal, once or as they change."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial
from shlex import quote

from rich.console import Console
from rich.live import Live
from rich.text import Text

from tapwalk.console.options import print_json
from tapwalk.console.plain import plain_console
from tapwalk.daemon.client import Client, Json, Patience, polling
from tapwalk.drive.progress import Progress

_STYLES = {"running": "cyan", "done": "green", "failed": "bold red", "stopped": "yellow"}
_SECONDS_BETWEEN_LINES = 10


def print_job(job: Json, *, as_json: bool, submit: str = "tapwalk submit") -> None:
    if as_json:
        print_json(job)
        return
    console = plain_console()
    console.print(_described(job))
    for finding in job["result"]["findings"] if job["result"] else []:
        heading = f"  {finding['kind']} ×{finding['count']}  "
        console.print(Text.assemble((heading, "bold red"), finding["error"]))
    if job["exit_status"] == 3 and job["progress"] and job["run"]:
        console.print(Text(f"Carry on with: {submit} --resume {quote(job['run'])}"))


def print_status(status: Json, *, as_json: bool) -> None:
    if as_json:
        print_json(status)
        return
    lines = [Text(f"tapwalk {status['version']} is running, as process {status['pid']}.\n")]
    for device in status["devices"]:
        use = f"job {device['job']}" if device["job"] else "free"
        lines.append(Text.assemble((f"Phone {device['address']}", "bold"), f"  {use}"))
    if not status["devices"]:
        lines.append(Text(status["devices_error"] or "No phone is attached."))
    lines += [Text(), *(map(_described, status["jobs"]) if status["jobs"] else [Text("No jobs.")])]
    plain_console().print(_joined(lines))


def follow_job(client: Client, number: int) -> Json:
    """Show a job until it has ended, and return it."""
    return follow(partial(client.job, number), lambda job: [job], Patience())


def follow_all(client: Client) -> Json:
    """Show the jobs until all have ended, and return the status."""
    return follow(client.status, lambda status: status["jobs"], Patience())


def follow(
    ask: Callable[[], Json], jobs_in: Callable[[Json], list[Json]], patience: Patience
) -> Json:
    """Show the jobs in each answer until all have ended, and return the last answer."""
    console = plain_console(stderr=True)
    silence = Text(f"{patience.who} does not answer. Waiting for it to come back.", "yellow")
    answers = polling(ask, partial(console.print, silence), patience)
    with ExitStack() as stack:
        show: Callable[[list[Json]], None] = _PlainLines(console)
        if console.is_terminal:
            live = stack.enter_context(Live(console=console, transient=True))
            show = partial(_redraw, live)
        while True:
            answer = next(answers)
            unfinished = [job for job in jobs_in(answer) if job["exit_status"] is None]
            if not unfinished:
                return answer
            show(unfinished)


def _redraw(live: Live, jobs: list[Json]) -> None:
    live.update(_joined(map(_described, jobs)))


class _PlainLines:
    """Prints a line for a pipe or a CI log when a job's state changes, and now and then."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._shown: dict[int, object] = {}
        self._began = time.monotonic()

    def __call__(self, jobs: list[Json]) -> None:
        period = (time.monotonic() - self._began) // _SECONDS_BETWEEN_LINES
        for job in jobs:
            news = job["state"], job["why"], job["state"] == "running" and period
            if self._shown.get(job["id"]) != news:
                self._shown[job["id"]] = news
                self._console.print(_headline(job))


def _described(job: Json) -> Text:
    app = job["progress"]["app"] if job["progress"] else job["app"]
    devices = ", ".join(address or "the only phone" for address in job.get("devices", ()))
    subject = " on ".join(filter(None, [app, job.get("host") or devices]))
    place = ", in ".join(filter(None, [subject, job["run"]]))
    return _joined([_headline(job), Text(f"  {place}", "dim")])


def _headline(job: Json) -> Text:
    state = Text(job["state"], _style_of(job))
    line = Text.assemble((f"Job {job['id']} ", "bold"), state, job["why"] and f": {job['why']}")
    if counts := _counts(job):
        line.append(f"  ({counts})")
    return line


def _style_of(job: Json) -> str:
    """Green is only for a run that went to its end and passed."""
    if job["state"] == "done" and job["exit_status"]:
        return _STYLES["failed"]
    if job["state"] == "done" and is_at_a_limit(job["result"] or {}):
        return _STYLES["stopped"]
    return _STYLES.get(job["state"], "")


def is_at_a_limit(result: Json) -> bool:
    return result.get("outcome") == "budget" or bool(result.get("too_deep"))


def _counts(job: Json) -> str | None:
    return str(Progress(**job["progress"])) if job["progress"] else None


def _joined(lines: Iterable[Text]) -> Text:
    return Text("\n").join(lines)
