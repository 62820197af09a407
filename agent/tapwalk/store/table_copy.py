"""A table of a run as it once stood, for a reader that outlives the run's store."""

from __future__ import annotations

from collections.abc import ItemsView, Iterable, Iterator, KeysView, Mapping, Sequence, ValuesView
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar, overload

from tapwalk.store.database import Store
from tapwalk.store.records import Record

R = TypeVar("R", bound=Record)


class TableCopy(Mapping[str, R]):
    """Records by their ids, in the order in which they were written. Each is read when needed.

    It can be read in every way that a dict can, because `Report.items` was released as one.
    """

    def __init__(self, store: Store, kind: type[R], where: str = "true") -> None:
        self._kind = kind
        self._store = store.copy_of(kind, where=where)

    @classmethod
    def of(cls, kind: type[R], records: Iterable[R] = ()) -> TableCopy[R]:
        with closing(Store(Path(":memory:"), create=True)) as store:
            for record in records:
                store.put(record)
            store.commit()
            return cls(store, kind)

    def __getitem__(self, name: str) -> R:
        for record in self.where("id = ?", name) if isinstance(name, str) else ():
            return record
        raise KeyError(name)

    def __iter__(self) -> Iterator[str]:
        return self.column("id")

    def __len__(self) -> int:
        return int(self._store.query(f"select count(*) from {self._kind.table}")[0][0])

    def __reversed__(self) -> Iterator[str]:
        return reversed(list(self))

    def __or__(self, other: Mapping[str, R]) -> dict[str, R]:
        return {**self.copy(), **other}

    def __ror__(self, other: Mapping[str, R]) -> dict[str, R]:
        return {**other, **self.copy()}

    def copy(self) -> dict[str, R]:
        return dict(zip(self, self.values(), strict=True))

    def __reduce__(self) -> tuple[object, ...]:
        return self.of, (self._kind, list(self.values()))

    def __repr__(self) -> str:
        return repr(self.copy())

    def keys(self) -> KeysView[str]:
        return dict.fromkeys(self).keys()

    def items(self) -> ItemsView[str, R]:
        return self.copy().items()

    def values(self) -> ValuesView[R]:
        return _Values(self)

    def where(self, condition: str, *values: object) -> Iterator[R]:
        return self._store.select(self._kind, condition, *values)

    def selection(self, condition: str, *values: object) -> Sequence[R]:
        """Return what `where` yields as a sequence, which reads only the part that is used."""
        count = sum(self.column("1", condition, *values))
        return _Selection(self, condition, values, range(count))

    def column(self, name: str, where: str = "true", *values: object) -> Iterator[Any]:
        """Yield one stored field of each record, which is far quicker than reading them whole."""
        sql = f"select {name} from {self._kind.table} where {where} order by rowid"
        return (value for (value,) in self._store.rows(sql, *values))


class _Values(ValuesView[R]):
    """Reads the records with one query, where a plain view would make one for each."""

    _mapping: TableCopy[R]

    def __iter__(self) -> Iterator[R]:
        return self._mapping.where("true")

    def __reversed__(self) -> Iterator[R]:
        return reversed(list(self))


@dataclass(frozen=True)
class _Selection(Sequence[R]):
    table: TableCopy[R]
    condition: str
    values: tuple[object, ...]
    places: range

    def __len__(self) -> int:
        return len(self.places)

    def __iter__(self) -> Iterator[R]:
        records, places = self.table.where(self.condition, *self.values), self.places
        return islice(records, places.start, places.stop, places.step)

    @overload
    def __getitem__(self, place: int) -> R: ...

    @overload
    def __getitem__(self, place: slice) -> Sequence[R]: ...

    def __getitem__(self, place: int | slice) -> R | Sequence[R]:
        if isinstance(place, slice):
            return replace(self, places=self.places[place])
        start = self.places[place]
        return next(iter(replace(self, places=range(start, start + 1))))
