"""Keeps any host from sending a CSV row that another may have sent."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pydantic import TypeAdapter, ValidationError

from tapwalk.errors import TapwalkError
from tapwalk.hosts.lease import Lease
from tapwalk.store.records import Row

_ROWS = TypeAdapter(list[Row])


@dataclass(frozen=True)
class RowClaims:
    """A `RowLedger` in the shared store, with a file for each row that only one host can create.

    The file also holds the results since the claim before it, so a row costs one write, and a host
    that resumes from an older copy is left in doubt only about the last row.
    """

    lease: Lease

    def claim(self, row: Row, ended: Sequence[Row]) -> None:
        self.lease.require()
        if not self.lease.job.create(f"rows/{row.id}", _ROWS.dump_json([*ended, row])):
            raise TapwalkError(f"another host has begun row {row.id}, so it is not sent from here")

    def rows_after(self, number: int) -> Iterator[Row]:
        for claimed in self.lease.job.numbers_in("rows"):
            if claimed > number:
                try:
                    yield from _ROWS.validate_json(self.lease.job.read(f"rows/{claimed}"))
                except ValidationError:  # its host died while it wrote the file
                    yield Row(claimed, 0)
