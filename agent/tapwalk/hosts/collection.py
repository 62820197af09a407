"""Brings the run of a job that has ended to the machine that asks for it."""

from __future__ import annotations

import re
import tempfile
from pathlib import Path

from tapwalk.daemon.client import Json
from tapwalk.daemon.jobs import JobState
from tapwalk.errors import InputError, TapwalkError
from tapwalk.flows.ledger import catch_up
from tapwalk.hosts.copies import fetch_copy
from tapwalk.hosts.lease import Lease, revoke_leases
from tapwalk.hosts.order import read_order
from tapwalk.hosts.relocation import move_paths
from tapwalk.hosts.row_claims import RowClaims
from tapwalk.hosts.shared_store import SharedStore
from tapwalk.report.outputs import write_outputs
from tapwalk.report.reader import read_report
from tapwalk.store.folder import RunFolder
from tapwalk.store.records import Run

_LONGEST_NAME = 60


def folder_in_batch(out: Path, number: int | str, subject: str) -> Path:
    plain = re.sub(r"[^\w.-]+", "-", subject.rpartition("://")[2])[:_LONGEST_NAME]
    return out / f"{number}-{plain}".rstrip("-.")


def collect(store: SharedStore, job: Json, out: Path) -> Json:
    """Fetch a job's run into `out`, and return the job with that folder and its whole result.

    The run gets back its submitter's paths and settings, so it can be resumed or replayed there.
    `out` may already hold this run, as it was when it was submitted or last fetched.
    """
    shared, folder = store / f"jobs/{job['id']}", RunFolder(out)
    order = read_order(shared)
    revoke_leases(shared)
    if not shared.numbers_in("copies"):
        if job["state"] == JobState.DONE:
            raise TapwalkError(
                f"The job {job['id']} has ended, but its run is not in {shared.url}."
            )
        begun = shared.numbers_in("rows")
        return (
            job | {"why": f"{job['why']}; rows up to {begun[-1]} may have been sent"}
            if begun
            else job
        )
    if not folder.database.exists():
        folder.require_unused()
    # The run is made whole first, so that a failure leaves none that could send a row again.
    with folder.owned(), tempfile.TemporaryDirectory(prefix=".fetching", dir=out) as scratch:
        listing = fetch_copy(shared, fetched := RunFolder(Path(scratch)))
        with fetched.open() as run:
            move_paths(run, order.request)
            catch_up(run, RowClaims(Lease(shared, 0)))
        is_wanted = not folder.database.exists() or _is_behind(folder, fetched)
        for name in sorted(listing, key="run.db".__eq__) if is_wanted else ():
            (out / name).parent.mkdir(parents=True, exist_ok=True)
            (fetched.path / name).replace(out / name)
        if folder.handover.exists() and folder.handover.read_text() == job["id"]:
            folder.handover.unlink()
    write_outputs(report := read_report(out))
    devices = [device.address for device in report.devices]
    return job | {"run": str(out), "devices": devices, "result": report.summary()}


def _is_behind(here: RunFolder, fetched: RunFolder) -> bool:
    """Whether a run has got no further here than on the server. Another run is refused."""
    with here.open() as mine, fetched.open() as theirs:
        ours, other = mine.only(Run), theirs.only(Run)
    if ours.started_at != other.started_at:
        raise InputError(f"{here.path} already holds another run. Choose another --out.")
    return ours.seconds <= other.seconds
