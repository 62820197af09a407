"""The process that runs one attempt at a job. `Attempt` starts it by this module's name."""

from __future__ import annotations

import sys
from dataclasses import replace

from tapwalk import api
from tapwalk.daemon import worker
from tapwalk.daemon.jobs import Job
from tapwalk.hosts.lease import Lease
from tapwalk.hosts.relocation import move_paths, move_to_phone
from tapwalk.hosts.row_claims import RowClaims
from tapwalk.hosts.shared_store import SharedStore
from tapwalk.store.folder import RunFolder


class HostedJob(Job):
    """A job with its folder in the shared store, and the number of this attempt at it."""

    store: str
    attempt: int


def _run(job: HostedJob, watcher: api.Watcher) -> api.Report:
    if job.has_run:
        with RunFolder(job.folder).open() as store:
            move_paths(store, job.order)
            if job.phones:
                move_to_phone(store, job.order)
    claims = RowClaims(Lease(SharedStore(job.store), job.attempt))
    return worker.run_job(job, replace(watcher, ledger=claims))


if __name__ == "__main__":
    sys.exit(worker.main(HostedJob, _run))
