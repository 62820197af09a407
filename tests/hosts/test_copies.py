"""Copies and row claims in the shared store, with hosts that do not know of each other."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tapwalk.errors import TapwalkError
from tapwalk.flows.ledger import catch_up
from tapwalk.hosts.copies import Copier, fetch_copy
from tapwalk.hosts.lease import Lease, Superseded
from tapwalk.hosts.row_claims import RowClaims
from tapwalk.hosts.shared_store import SharedStore
from tapwalk.store.folder import RunFolder
from tapwalk.store.records import Row, Run, Verdict


class Deaf(Lease):
    """It has looked for a successor just before one began."""

    def require(self):
        pass


def new_run(path):
    path.mkdir()
    (folder := RunFolder(path)).create(Run("org.example", "1", 0, {}))
    return folder


def test_a_host_that_comes_back_cannot_overwrite_its_successor(tmp_path):
    job, old, new = (
        SharedStore(str(tmp_path / "job")),
        new_run(tmp_path / "a"),
        RunFolder(tmp_path / "b"),
    )
    old.write(old.screenshot("home"), b"picture")
    old.write(old.log, b"old")
    (first := Copier(Deaf(job, 1), old, {})).copy()
    (lease := Lease(job, 2)).take()
    second = Copier(lease, new, fetch_copy(job, new))
    new.write(new.log, b"new")
    second.copy()

    old.write(old.log, b"old, and more")
    old.write(old.screenshot("home"), b"another picture")
    first.copy()
    fetch_copy(job, last := RunFolder(tmp_path / "c"))
    assert (last.log.read_bytes(), last.screenshot("home").read_bytes()) == (b"new", b"picture")
    assert len(list((tmp_path / "job/files/1").glob("run.db*"))) == 1
    with pytest.raises(Superseded):
        Copier(Lease(job, 1), old, {}).copy()


def test_only_one_host_gets_a_row(tmp_path):
    job = SharedStore(str(tmp_path))
    RowClaims(Deaf(job, 1)).claim(Row(1, 2), [])
    with pytest.raises(TapwalkError, match="another host has begun row 1"):
        RowClaims(Deaf(job, 2)).claim(Row(1, 2), [])


@settings(max_examples=25, deadline=None)
@given(st.lists(st.booleans(), min_size=1, max_size=8), st.integers(0, 8), st.booleans())
def test_any_older_copy_catches_up_with_every_row_that_was_begun(
    tmp_path_factory, are_sent, copied, is_torn
):
    folder = tmp_path_factory.mktemp("rows")
    claims, run = RowClaims(Lease(SharedStore(str(folder / "job")), 1)), new_run(folder / "run")
    truth, unclaimed, last = {}, [], 0
    for number, is_sent in enumerate(are_sent, start=1):
        if is_sent:
            claims.claim(Row(number, number), unclaimed)
            unclaimed, last = [], number
        truth[number] = Row(number, number, Verdict.PASSED if is_sent else Verdict.FAILED)
        unclaimed.append(truth[number])
    if is_torn and last:
        (folder / f"job/rows/{last}").write_bytes(b"")
    with run.open() as store:
        for row in list(truth.values())[:copied]:
            store.put(row)
        store.commit()
        catch_up(store, claims)
        rows = list(store.select(Row))
    assert [row.id for row in rows] == list(range(1, max(last, min(copied, len(truth))) + 1))
    doubted = [row.id for row in rows if row != truth[row.id]]
    assert all(rows[number - 1].verdict is Verdict.IN_FLIGHT for number in doubted)
    assert is_torn or doubted in ([], [last])
