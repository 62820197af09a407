"""Lets several devices work on one run. Each has a thread, and one lock protects the run's state.

A thread holds the lock except while it waits for its device or its clock. So nothing else in the
engine needs a lock, and a run on one device uses the same code.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from threading import Lock
from typing import Any, TypeVar, cast

T = TypeVar("T")


class DeviceGroup:
    """The devices of a run, and their lock. Each `Explorer` calls `join` once."""

    def __init__(self) -> None:
        self.lock = Lock()
        self.slots: list[DeviceSlot] = []
        self.threads: set[int] = set()  # those that are exploring now
        self.ending: str | None = None  # why the work is complete, once it is
        # Once this is set, each thread ends as it returns from its device call.
        self.is_aborted = False

    def join(self) -> DeviceSlot:
        self.slots.append(DeviceSlot(self))
        return self.slots[-1]

    def releasing_lock(self, slow: T) -> T:
        """Wrap a device or a clock so that each of its calls releases the lock until it returns."""
        return cast(T, _ReleasingProxy(slow, self._released))

    @contextmanager
    def _released(self) -> Iterator[None]:
        self.lock.release()
        try:
            yield
        finally:
            self.lock.acquire()
            if self.is_aborted:
                raise SystemExit


class DeviceSlot:
    """The items that one device is trying or travelling to, which the others must leave alone."""

    def __init__(self, group: DeviceGroup) -> None:
        self._group = group
        self._claims: set[str] = set()
        self.is_at_work = True

    def claim(self, item: str | None, *, also: bool = False) -> None:
        if not also:
            self._claims.clear()
        if item is not None:
            self._claims.add(item)

    def stand_down(self) -> None:
        """Give up all claims, because this device has no work or has failed."""
        self.is_at_work = False
        self._claims.clear()

    def may_take(self, item: str) -> bool:
        return not any(item in slot._claims for slot in self._group.slots if slot is not self)

    def others_claims(self) -> Iterator[str]:
        return (item for slot in self._group.slots if slot is not self for item in slot._claims)

    @property
    def is_first(self) -> bool:
        return self is self._group.slots[0]

    def is_last_at_work(self) -> bool:
        return not any(slot.is_at_work for slot in self._group.slots if slot is not self)


class _ReleasingProxy:
    """Forwards to its target, and releases the lock for the length of each method call."""

    def __init__(self, target: object, released: Callable[[], Any]) -> None:
        self._target = target
        self._released = released

    def __getattr__(self, name: str) -> object:
        member = getattr(self._target, name)
        if not callable(member):
            return member

        @wraps(member)
        def call(*arguments: object, **options: object) -> object:
            with self._released():
                return member(*arguments, **options)

        return call
