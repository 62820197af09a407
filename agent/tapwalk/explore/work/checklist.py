"""The checklist: every item, its status, and the reason for it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from tapwalk.store.cache import Cache
from tapwalk.store.database import Store
from tapwalk.store.records import Hold, Item, Rank, Result, Status
from tapwalk.ui.text import digest

MOST_FAILED_TRIES = 3

_PENDING = "select screen, rank, destroys, count(*) from items where status = ? group by 1, 2, 3"
_TOTALS = "select status, count(*), sum(state = '') from items group by 1"


def item_id(screen: str, key: str, state: str = "") -> str:
    return digest(screen, key, state)


def _kin_of(item: Item) -> tuple[str, ...]:
    """Return a condition and its values, which select a list's rows or one control everywhere."""
    if item.link:
        return "part != '' and part = ? and link != ''", item.part
    if item.series:
        where = "screen = ? and verb = ? and series = ? and link = ''"
        return where, item.screen, item.verb, item.series
    return "label = ? and key = ? and series = '' and link = ''", item.label, item.key


class Checklist:
    """The items of a run. It holds their counts, and the items of the screens that are in use.

    `Discovery` adds items, and `OpenMove` settles them. Changes are staged in the store.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self.size = 0
        self.counts: Counter[Status] = Counter()  # repeats of the second pass are not counted
        self.pending_ranks: Counter[Rank] = Counter()
        self.pending_destroying = 0
        self.attempts = 0  # grows whenever an item is tried, or a try of it fails
        self.changes = 0  # grows whenever an item comes closer to an outcome
        self.efforts: Counter[str] = Counter()  # by screen: grows when an item is added or tried
        self._work: Counter[str] = Counter()  # how many items are pending, on screens that have any
        self._reopened: dict[str, tuple[int, int]] = {}  # the turn of each that is pending again
        self._items = Cache(self._load_items)
        # A search for work passes many screens, and needs no more of each than these.
        self._pending = Cache(self._load_pending)
        self._yields = Cache(self._load_yields)
        self._kin = Cache(self._load_kin)
        self._committing: dict[str, tuple[str, ...]] = {}  # keys, for each screen on a route
        for status, count, without_repeats in store.rows(_TOTALS):
            self.size += count
            self.counts[Status(status)] = without_repeats
        for screen, rank, destroys, count in store.rows(_PENDING, Status.PENDING):
            self._count_pending(screen, Rank(rank), destroys, count)

    def find(self, screen: str, key: str, state: str = "") -> Item | None:
        return self._items[screen].get(key + state)

    def current(self, item: Item) -> Item:
        """Return the current version of an item, of which this may be an old copy."""
        return self._items[item.screen][item.key + item.state]

    def with_id(self, name: str) -> Item | None:
        return next(self.select("id = ?", name), None)

    def select(self, where: str, *values: object) -> Iterator[Item]:
        """Yield the items of all screens that meet an SQL condition, in the order found."""
        self._store.flush(Item)
        return self._store.select(Item, where, *values)

    def on_screen(self, screen: str) -> list[Item]:
        return list(self._items[screen].values())

    def pending(self, screen: str) -> list[Item]:
        """Return a screen's pending items, in the order in which they became so."""
        return list(self._pending[screen].values()) if screen in self._work else []

    def screens_with_work(self) -> list[str]:
        return list(self._work)

    def yield_of(self, screen: str) -> tuple[int, int]:
        """Count a screen's tried items that have shown something new, and those that have not."""
        yields = self._yields[screen]
        return yields[True], yields[False]

    def kin_results(self, item: Item) -> dict[Result, int]:
        return {result: count for result, count in self._kin[_kin_of(item)].items() if count}

    def commits(self, screen: str, key: str) -> bool:
        if screen not in self._committing:
            where = "screen = ? and commits and state = ''"
            self._committing[screen] = tuple(self._values("key", where, screen))
        return key in self._committing[screen]

    def add(self, item: Item) -> Item:
        self.size += 1
        self.efforts[item.screen] += 1
        self._committing.pop(item.screen, None)
        self._put(item)
        return item

    def update(self, item: Item, **changes: Any) -> Item:
        """Change the current version of an item, even if the copy that is passed is out of date."""
        current = self.current(item)
        changed = replace(current, **changes)
        if changed != current:
            self.changes += (changed.status, changed.tries) != (current.status, current.tries)
            self.attempts += (changed.tries, changed.stumbles) != (current.tries, current.stumbles)
            self.efforts[item.screen] += changed.tries - current.tries
            if changed.status is not Status.PENDING:
                self._reopened.pop(item.id, None)
            elif current.status is not Status.PENDING:
                self._reopened[item.id] = (self.size - 1, self.changes)
            self._tally(current, -1)
            self._put(changed)
        return changed

    def skip(self, items: Iterable[Item], reason: str, hold: Hold | None = None) -> None:
        for item in items:
            if self.current(item).result is not None and item.reason == "":
                self.update(item, status=Status.DONE)  # it was tried, and only repeats are lost
            else:
                self.update(item, status=Status.SKIPPED, reason=reason, hold=hold)

    def reopen(self, item: Item, **changes: Any) -> None:
        self.update(item, status=Status.PENDING, reason="", hold=None, **changes)

    def record_failed_try(self, item: Item, reason: str) -> None:
        """Count a try that could not be made or seen. After a few, the item fails."""
        item = self.update(item, stumbles=self.current(item).stumbles + 1)
        if item.stumbles >= MOST_FAILED_TRIES and item.status is Status.PENDING:
            self.update(item, status=Status.FAILED, reason=f"{reason}, {MOST_FAILED_TRIES} times")

    def _put(self, item: Item) -> None:
        self._items[item.screen][item.key + item.state] = item
        self._store.put(item)
        self._tally(item, +1)
        if (pending := self._pending.held(item.screen)) is not None:
            pending[item.id] = item
            if item.status is not Status.PENDING:
                del pending[item.id]

    def _tally(self, item: Item, step: int) -> None:
        if not item.state:
            self.counts[item.status] += step
        if item.status is Status.PENDING:
            self._count_pending(item.screen, item.rank, item.destroys, step)
        if item.result is not None:
            if (kin := self._kin.held(_kin_of(item))) is not None:
                kin[item.result] += step
            if (yields := self._yields.held(item.screen)) is not None:
                yields[item.result is Result.NEW_SCREEN or item.showed_more] += step

    def _count_pending(self, screen: str, rank: Rank, destroys: bool, step: int) -> None:
        self.pending_ranks[rank] += step
        self.pending_destroying += step * destroys
        self._work[screen] += step
        if not self._work[screen]:
            del self._work[screen]

    def _load_items(self, screen: str) -> dict[str, Item]:
        return {item.key + item.state: item for item in self.select("screen = ?", screen)}

    def _load_pending(self, screen: str) -> dict[str, Item]:
        # The plus keeps SQLite from searching by status, which most of a run may share.
        items = self.select("screen = ? and +status = 'pending'", screen)
        in_turn = sorted(items, key=lambda item: self._reopened.get(item.id, (item.number, 0)))
        return {item.id: item for item in in_turn}

    def _load_yields(self, screen: str) -> Counter[bool]:
        is_fruitful = "result = 'new screen' or showed_more"
        return Counter(map(bool, self._values(is_fruitful, "screen = ? and result != ''", screen)))

    def _load_kin(self, kin: tuple[str, ...]) -> Counter[Result]:
        where, *values = kin
        return Counter(map(Result, self._values("result", f"{where} and result != ''", *values)))

    def _values(self, column: str, where: str, *values: object) -> Iterator[Any]:
        self._store.flush(Item)
        rows = self._store.rows(f"select {column} from items where {where}", *values)
        return (value for (value,) in rows)
