"""The second list of a run: every probe, its status, and the reason for it."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from typing import Any

from tapwalk.store.database import Store
from tapwalk.store.records import Family, Probe, Status
from tapwalk.ui.text import digest

_MOST_STUMBLES = 3


class ProbeList:
    """Every probe of a run, held in memory. Changes are staged in the store."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.by_id: dict[str, Probe] = {}
        self.counts: Counter[Status] = Counter()
        self.pending: dict[Family, dict[str, Probe]] = {family: {} for family in Family}
        self.is_all_done = False  # mapping has ended, and so has every probe that it called for
        self.planned_at = -1  # the checklist's count of changes when probes were last planned
        self.shared_since: tuple[int, int] | None = None
        """The counts of all actions and of the probes' own, when they began to share a budget."""
        self.actions: int = store.query("select count(*) from actions where probe != ''")[0][0]
        for probe in store.select(Probe):
            self._index(probe)

    def add(self, probe: Probe, *identity: object) -> None:
        """Add a probe, unless there is one with the same script and identity."""
        name = digest(probe.script, identity)
        if name not in self.by_id:
            self._index(self._store.put(replace(probe, id=name, number=len(self.by_id))))

    def update(self, probe: Probe, **changes: Any) -> None:
        current = self.by_id[probe.id]
        self.counts[current.status] -= 1
        self._index(self._store.put(replace(current, **changes)))

    def begin(self, probe: Probe) -> bool:
        """Count a try, in case it is cut off. Return False if the probe has failed instead."""
        if probe.stumbles >= _MOST_STUMBLES:
            reason = f"interrupted while it was being tried, {_MOST_STUMBLES} times"
            self.update(probe, status=Status.FAILED, reason=reason)
            return False
        self.update(probe, stumbles=probe.stumbles + 1)
        return True

    def _index(self, probe: Probe) -> None:
        self.by_id[probe.id] = probe
        self.counts[probe.status] += 1
        if probe.status is Status.PENDING:
            self.pending[probe.family][probe.id] = probe
        else:
            self.pending[probe.family].pop(probe.id, None)
