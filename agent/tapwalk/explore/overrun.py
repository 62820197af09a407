"""Ends a run whose step goes on long after it was told to stop, or after its time ran out."""

from __future__ import annotations

import ctypes
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread, get_ident

from tapwalk.drive.progress import TICK_SECONDS
from tapwalk.explore.state.run_state import RunState

GRACE_SECONDS = 10.0


class Overrun(BaseException):
    """Raised inside a step, wherever that has got to. What was committed is kept, as at a kill."""


@contextmanager
def cutting_off_steps(state: RunState) -> Iterator[None]:
    """Raise `Overrun` in the threads of the run, once it is overdue and has gone quiet."""
    ended, owner = Event(), get_ident()

    def watch() -> None:
        quiet_since, commits = time.monotonic(), state.commits
        while not ended.wait(TICK_SECONDS):
            is_due = state.watcher.stop.is_set() or state.budget.is_out_of_time
            if not is_due or state.commits != commits:
                quiet_since, commits = time.monotonic(), state.commits
            elif time.monotonic() - quiet_since >= GRACE_SECONDS:
                quiet_since = time.monotonic()
                for thread in [*state.group.threads] or [owner]:
                    # Python has no other way to stop a thread that is busy computing.
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(
                        ctypes.c_ulong(thread), ctypes.py_object(Overrun)
                    )

    watchdog = Thread(target=watch, name="overrun", daemon=True)
    watchdog.start()
    try:
        yield
    finally:
        ended.set()
        watchdog.join()
