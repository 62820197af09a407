"""Keeps what was recently read from run.db, so that memory does not grow with the run."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Hashable, Sized
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V", bound=Sized)

MOST_RECORDS = 1500
FEWEST_ENTRIES = 4  # so that one crowded screen is not read again at every step


class Cache(Generic[K, V]):
    """Loads a collection for each key, and drops the least recently used when it holds too much.

    Its owner stages every change in the store, and also makes it in the entry that is held. `load`
    must see staged changes, so that a dropped entry comes back as it was. There is room for
    `scale` times `MOST_RECORDS`.
    """

    def __init__(self, load: Callable[[K], V], scale: float = 1) -> None:
        self._load = load
        self._room = MOST_RECORDS * scale
        self._entries: OrderedDict[K, tuple[V, int]] = OrderedDict()  # with its size when last used

    def __getitem__(self, key: K) -> V:
        is_held = key in self._entries
        value, former_size = self._entries.pop(key) if is_held else (self._load(key), 0)
        size = len(value) + 1
        self._entries[key] = (value, size)
        self._room -= size - former_size
        while self._room < 0 and len(self._entries) > FEWEST_ENTRIES:
            self.drop(next(iter(self._entries)))
        return value

    def held(self, key: K) -> V | None:
        """Return an entry only if it is in memory."""
        return self._entries[key][0] if key in self._entries else None

    def drop(self, key: K) -> None:
        if key in self._entries:
            self._room += self._entries.pop(key)[1]
