"""The checklist: every item, its status, and the reason for it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from tapwalk.store.database import Store
from tapwalk.store.records import Hold, Item, Rank, Result, Status
from tapwalk.ui.text import digest

MOST_FAILED_TRIES = 3


def item_id(screen: str, key: str, state: str = "") -> str:
    return digest(screen, key, state)


def _kin_of(item: Item) -> int:
    """Return a hash shared by similar items: a list's rows, or one control on many screens."""
    if item.link:
        return hash(item.part)
    return hash((item.screen, item.verb, item.series) if item.series else (item.key, item.label))


class Checklist:
    """Every item of a run, held in memory and indexed by screen. Changes are staged in the store.

    `Discovery` adds items, and `OpenMove` settles them.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self.items: dict[str, Item] = {}
        self.counts: Counter[Status] = Counter()  # repeats of the second pass are not counted
        self.pending_ranks: Counter[Rank] = Counter()
        self.pending_destroying = 0
        self._kin_by_result: defaultdict[Result, Counter[int]] = defaultdict(Counter)
        self.results: defaultdict[str, Counter[bool]] = defaultdict(Counter)
        """For each screen, how many of its tried items have and have not shown anything new."""
        self.attempts = 0  # grows whenever an item is tried, or a try of it fails
        self.changes = 0  # grows whenever an item comes closer to an outcome
        self._by_screen: defaultdict[str, dict[str, Item]] = defaultdict(dict)
        self._pending: dict[str, dict[str, Item]] = {}
        for item in store.select(Item):
            self._index(item)

    def find(self, screen: str, key: str, state: str = "") -> Item | None:
        return self._by_screen[screen].get(key + state)

    def on_screen(self, screen: str) -> list[Item]:
        return list(self._by_screen[screen].values())

    def pending(self, screen: str) -> list[Item]:
        return list(self._pending.get(screen, {}).values())

    def screens_with_work(self) -> list[str]:
        return list(self._pending)

    def kin_results(self, item: Item) -> dict[Result, int]:
        kin = _kin_of(item)
        return {result: n for result, kins in self._kin_by_result.items() if (n := kins[kin])}

    def commits(self, screen: str, key: str) -> bool:
        item = self.find(screen, key)
        return item is not None and item.commits

    def add(self, item: Item) -> Item:
        self._index(self._store.put(item))
        return item

    def update(self, item: Item, **changes: Any) -> Item:
        """Change the current version of an item, even if the copy that is passed is out of date."""
        current = self.items[item.id]
        changed = replace(current, **changes)
        if changed != current:
            self.changes += (changed.status, changed.tries) != (current.status, current.tries)
            self.attempts += (changed.tries, changed.stumbles) != (current.tries, current.stumbles)
            self._tally(current, -1)
            self.add(changed)
        return changed

    def skip(self, items: Iterable[Item], reason: str, hold: Hold | None = None) -> None:
        for item in items:
            if self.items[item.id].result is not None and item.reason == "":
                self.update(item, status=Status.DONE)  # it was tried, and only repeats are lost
            else:
                self.update(item, status=Status.SKIPPED, reason=reason, hold=hold)

    def reopen(self, item: Item, **changes: Any) -> None:
        self.update(item, status=Status.PENDING, reason="", hold=None, **changes)

    def record_failed_try(self, item: Item, reason: str) -> None:
        """Count a try that could not be made or seen. After a few, the item fails."""
        item = self.update(item, stumbles=self.items[item.id].stumbles + 1)
        if item.stumbles >= MOST_FAILED_TRIES and item.status is Status.PENDING:
            self.update(item, status=Status.FAILED, reason=f"{reason}, {MOST_FAILED_TRIES} times")

    def _index(self, item: Item) -> None:
        self.items[item.id] = self._by_screen[item.screen][item.key + item.state] = item
        self._tally(item, +1)
        if item.status is Status.PENDING:
            self._pending.setdefault(item.screen, {})[item.id] = item
        elif item.id in self._pending.get(item.screen, {}):
            del self._pending[item.screen][item.id]
            if not self._pending[item.screen]:
                del self._pending[item.screen]

    def _tally(self, item: Item, step: int) -> None:
        if not item.state:
            self.counts[item.status] += step
        if item.status is Status.PENDING:
            self.pending_ranks[item.rank] += step
            self.pending_destroying += step * item.destroys
        if item.result is not None:
            self._kin_by_result[item.result][_kin_of(item)] += step
            self.results[item.screen][item.result is Result.NEW_SCREEN or item.showed_more] += step
