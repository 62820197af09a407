"""Brings a play's rows into line with a record that is kept outside its run."""

from __future__ import annotations

from tapwalk.drive.progress import RowLedger
from tapwalk.store.database import Store
from tapwalk.store.records import Row, Verdict


def catch_up(store: Store, ledger: RowLedger) -> None:
    """Add the rows that were begun after this run.db was copied. The last is still in flight."""
    ended = "select coalesce(max(id), 0) from rows where verdict != 'in flight'"
    ((known,),) = store.query(ended)
    later = {row.id: row for row in ledger.rows_after(known)}
    for row in store.select(Row, "id = ? and verdict = 'passed'", known):
        if later.get(known, row).verdict is Verdict.FAILED:  # the app crashed just after it
            store.put(later[known])
    for number in range(known + 1, max(later, default=0) + 1):
        store.put(later.get(number) or Row(number, 0))
    store.commit()
