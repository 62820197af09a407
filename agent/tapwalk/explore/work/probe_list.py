"""The second list of a run: every probe, its status, and the reason for it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from tapwalk.store.database import Store
from tapwalk.store.records import Family, Probe, Status
from tapwalk.ui.text import digest

_MOST_STUMBLES = 3
_TOTALS = "select family, status, count(*) from probes group by 1, 2"
_PENDING = "select family, script, value, screen from probes where status = 'pending'"


def _stage_of(family: Family, script: str, value: str) -> int:
    """Within a family, all the probes of one stage are run before any of the next."""
    if script == "tour":
        return int(value)
    return int(family is Family.OWN_DATA and script != "make")


class ProbeList:
    """The probes of a run. It holds only their counts, and stages changes in the store."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.counts: Counter[Status] = Counter()
        self.families_done: set[Family] = set()  # those of which a probe has been carried out
        self.is_all_done = False  # mapping has ended, and so has every probe that it called for
        self.planned_at = -1  # the checklist's count of changes when probes were last planned
        self.shared_since: tuple[int, int] | None = None
        """The counts of all actions and of the probes' own, when they began to share a budget."""
        self.actions: int = store.query("select count(*) from actions where probe != ''")[0][0]
        self._work: defaultdict[tuple[Family, int], Counter[str]] = defaultdict(Counter)
        """For each family and stage, how many probes are pending on the screens that have any."""
        for family, status, count in store.rows(_TOTALS):
            self.counts[Status(status)] += count
            self.families_done |= {Family(family)} if status == Status.DONE else set()
        for family, script, value, screen in store.rows(_PENDING):
            self._work[Family(family), _stage_of(Family(family), script, value)][screen] += 1

    def with_id(self, name: str) -> Probe | None:
        return next(self.select("id = ?", name), None)

    def select(self, where: str, *values: object, newest_first: bool = False) -> Iterator[Probe]:
        """Yield the probes that meet an SQL condition, in the order of planning."""
        self._store.flush(Probe)
        return self._store.select(Probe, where, *values, newest_first=newest_first)

    def stages(self, family: Family) -> list[int]:
        """Return the stages in which a family has pending probes, in order."""
        return sorted(stage for (own, stage), work in self._work.items() if own is family and work)

    def pending(self, family: Family, stage: int, screen: str) -> Iterator[Probe]:
        if screen in self._work[family, stage]:
            probes = self.select("screen = ? and family = ? and status = 'pending'", screen, family)
            yield from (p for p in probes if _stage_of(family, p.script, p.value) == stage)

    def latest_pending(self, family: Family, stage: int) -> Iterator[Probe]:
        """Yield the pending probes of all screens, beginning with the last that was planned."""
        probes = self.select("family = ? and status = 'pending'", family, newest_first=True)
        return (p for p in probes if _stage_of(family, p.script, p.value) == stage)

    def add(self, probe: Probe, *identity: object) -> None:
        """Add a probe, unless there is one with the same script and identity."""
        name = digest(probe.script, identity)
        self._store.flush(Probe)
        if not self._store.query("select 1 from probes where id = ?", name):
            self._tally(self._store.put(replace(probe, id=name, number=self.counts.total())), +1)

    def update(self, probe: Probe, **changes: Any) -> None:
        current = self.with_id(probe.id)
        assert current is not None
        self._tally(current, -1)
        self._tally(self._store.put(replace(current, **changes)), +1)

    def begin(self, probe: Probe) -> bool:
        """Count a try, in case it is cut off. Return False if the probe has failed instead."""
        if probe.stumbles >= _MOST_STUMBLES:
            reason = f"interrupted while it was being tried, {_MOST_STUMBLES} times"
            self.update(probe, status=Status.FAILED, reason=reason)
            return False
        self.update(probe, stumbles=probe.stumbles + 1)
        return True

    def _tally(self, probe: Probe, step: int) -> None:
        self.counts[probe.status] += step
        if probe.status is Status.DONE:
            self.families_done.add(probe.family)
        elif probe.status is Status.PENDING:
            work = self._work[probe.family, _stage_of(probe.family, probe.script, probe.value)]
            work[probe.screen] += step
            if not work[probe.screen]:
                del work[probe.screen]
