"""Copies a run's folder to the shared store while the run goes on, and back to any host.

A copy is a list, `copies/ATTEMPT`, that maps each path in the folder to a file of the store. The
list is written last, and the files that it names never change, so a reader gets a whole copy.
"""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

from tapwalk.errors import TapwalkError
from tapwalk.hosts.lease import Lease
from tapwalk.hosts.shared_store import SharedStore
from tapwalk.store.folder import RunFolder

Listing = dict[str, str]

_DATABASE = "run.db"
# They are most of a run, and seldom change. Later attempts list them without sending them again.
_INHERITED = "screenshots/"


def fetch_copy(job: SharedStore, folder: RunFolder) -> Listing:
    """Fill a folder from the latest attempt's copy. Return its list, which is empty if none has."""
    attempts = job.numbers_in("copies")
    listing: Listing = json.loads(job.read(f"copies/{attempts[-1]}")) if attempts else {}
    for name in listing:
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise TapwalkError(f"{job.url} is damaged: its copy names the file {name}.")
        job.download(listing[name], folder.path / name)
    return listing


class Copier:
    """Sends what has changed in a run's folder. It may read while another process owns the run."""

    def __init__(self, lease: Lease, folder: RunFolder, fetched: Listing) -> None:
        self._lease = lease
        self._folder = folder
        self._listing = {
            name: kept for name, kept in fetched.items() if name.startswith(_INHERITED)
        }
        self._stamps = {name: _stamp(folder.path / name) for name in self._listing}
        self._number = 0

    @property
    def has_copied(self) -> bool:
        return _DATABASE in self._listing

    def copy(self) -> None:
        """Publish a copy, if the run has begun. Raises `Superseded`."""
        if not self._folder.database.exists():
            return
        job, self._number = self._lease.job, self._number + 1
        self._lease.require()
        # The database goes first, so that each picture that it names is there to be sent after it.
        listing = self._listing | {_DATABASE: self._send_database()}
        stamps = dict(self._stamps)
        for name, path in self._files():
            if stamps.get(name) != (stamp := _stamp(path)):
                stamps[name], listing[name] = stamp, self._place_for(name)
                job.write(listing[name], path.read_bytes())
        job.replace(f"copies/{self._lease.attempt}", json.dumps(listing).encode())
        before, self._listing, self._stamps = self._listing, listing, stamps
        self._lease.require()  # a successor may be reading the copy before this one
        for name, kept in before.items():
            if listing[name] != kept and not name.startswith(_INHERITED):
                job.remove(kept)

    def _send_database(self) -> str:
        frozen, place = self._folder.path / ".copy.db", self._place_for(_DATABASE)
        try:
            with self._folder.open() as store:
                store.copy_to(frozen)
            self._lease.job.upload(place, frozen)
        finally:
            frozen.unlink(missing_ok=True)
        return place

    def _place_for(self, name: str) -> str:
        return f"files/{self._lease.attempt}/{name}.{self._number}"

    def _files(self) -> Iterator[tuple[str, Path]]:
        for path in self._folder.path.rglob("*"):
            name = path.relative_to(self._folder.path).as_posix()
            if not (path.name.startswith(".") or name.startswith(_DATABASE)) and path.is_file():
                yield name, path


def _stamp(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns
