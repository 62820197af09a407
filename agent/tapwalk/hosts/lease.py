"""Which attempt at a job may still act on it."""

from __future__ import annotations

from dataclasses import dataclass

from tapwalk.errors import TapwalkError
from tapwalk.hosts.shared_store import SharedStore

_AFTER_ALL_ATTEMPTS = 10**9


class Superseded(TapwalkError):
    """A later attempt has begun, so this one must send nothing more."""


@dataclass(frozen=True)
class Lease:
    """One attempt's right to a job, which lasts until an attempt with a higher number begins.

    An attempt writes only under its own number, so one that has not yet noticed its successor
    still cannot overwrite that one's work.
    """

    job: SharedStore
    attempt: int

    def take(self) -> None:
        self.job.write(f"attempts/{self.attempt}", b"")
        self.require()

    def require(self) -> None:
        if max(self.job.numbers_in("attempts"), default=0) > self.attempt:
            raise Superseded("another host has taken the job over")


def revoke_leases(job: SharedStore) -> None:
    """Stop any host that is still working on a job that Temporal has ended."""
    Lease(job, _AFTER_ALL_ATTEMPTS).take()
