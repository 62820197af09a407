"""The process that runs one job. `LocalWorker` starts it by this module's name.

Its request is the job. It sends `progress` messages, and one `ending` at last.
"""

from __future__ import annotations

import logging
import math
import signal
import sys
import time
from collections.abc import Callable
from dataclasses import asdict
from typing import TypeVar

from tapwalk import api
from tapwalk.daemon.child import Parent
from tapwalk.daemon.jobs import Ending, Job
from tapwalk.report.outputs import write_outputs
from tapwalk.store.log import LOGGERS
from tapwalk.store.records import Outcome

_SECONDS_BETWEEN_REPORTS = 0.2

J = TypeVar("J", bound=Job)


class _Reporter:
    """Sends the run's progress to the daemon, at most a few times a second."""

    def __init__(self, daemon: Parent) -> None:
        self._daemon = daemon
        self._progress: api.Progress | None = None
        self._sent_at = -math.inf

    def note(self, progress: api.Progress) -> None:
        self._progress = progress
        if time.monotonic() - self._sent_at >= _SECONDS_BETWEEN_REPORTS:
            self.flush()

    def flush(self) -> None:
        self._sent_at = time.monotonic()
        if self._progress:
            self._daemon.send(progress=asdict(self._progress))


def main(kind: type[J], run: Callable[[J, api.Watcher], api.Report]) -> int:
    reporter = _Reporter(daemon := Parent())
    signal.signal(signal.SIGTERM, lambda *_: daemon.stop.set())
    try:
        job = kind.model_validate_json(daemon.request)
        # A dead daemon's worker may be about to create the run, or to spend its budget.
        with api.exclusively(job.lock_name, f"An earlier worker is still on {job.folder}."):
            report = run(job, api.Watcher(reporter.note, daemon.stop))
        ending = Ending(exit_status=report.exit_status, why=report.why, result=report.summary())
    except api.TapwalkError as error:
        was_busy = isinstance(error, api.Busy)
        ending = Ending(exit_status=error.exit_status, why=str(error), was_busy=was_busy)
    reporter.flush()
    daemon.send(ending=ending.model_dump(mode="json"))
    return ending.exit_status


def run_job(job: Job, watcher: api.Watcher) -> api.Report:
    order = job.order
    for name in LOGGERS:
        logging.getLogger(name).setLevel(logging.DEBUG if order.verbose else logging.INFO)
    # On a first start, a run in the folder is somebody else's, and `explore` refuses it.
    has_begun = job.starts > 1 and job.has_run
    if order.kind != "resume" and not has_begun:
        settings = api.default_settings().updated(order.settings)
        if order.flow:
            return api.play(
                order.flow,
                app=order.app,
                device=job.devices[0],
                csv=order.csv,
                encoding=order.encoding,
                out=job.folder,
                settings=settings,
                watcher=watcher,
            )
        return api.explore(
            order.app, device=job.devices, out=job.folder, settings=settings, watcher=watcher
        )
    if has_begun:
        report = api.read_report(job.folder)
        if report.run.outcome is Outcome.BUDGET and report.actions > job.actions_before:
            # An earlier worker spent the budget but died before saying so. Resuming would lift it.
            write_outputs(report)
            return report
    return api.resume(
        job.folder,
        change=lambda stored: stored.updated(order.settings),
        allow_changed_build=order.allow_changed_build,
        watcher=watcher,
    )


if __name__ == "__main__":
    sys.exit(main(Job, run_job))
