"""File locks between this user's processes. The system releases one if its process dies."""

from __future__ import annotations

import fcntl
import hashlib
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from tapwalk.errors import Busy


@contextmanager
def exclusively(name: str, if_busy: str) -> Iterator[None]:
    """Hold the lock called `name` for the length of the context.

    If another process holds it, raise `Busy` with the message `if_busy`.
    """
    path = _path_of(name)
    with os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)) as lock:
        hold(lock, if_busy)
        if not os.fstat(lock.fileno()).st_nlink:  # its last holder removed it just now
            raise Busy(if_busy)
        with suppress(OSError):  # a full disk must not cost the lock
            os.truncate(lock.fileno(), 0)
            os.write(lock.fileno(), b"%d" % os.getpid())
        try:
            yield
        finally:
            path.unlink(missing_ok=True)


def holder_of(name: str) -> int | None:
    """Return the id of the process that holds the lock called `name`, if one does."""
    path = _path_of(name)
    with suppress(OSError, ValueError):
        if is_held(path) and path.lstat().st_uid == os.getuid():
            return int(path.read_text())
    return None


def hold(lock: IO[str], if_busy: str) -> None:
    """Lock an open file until it is closed, or raise `Busy` with this message."""
    if not _take(lock, fcntl.LOCK_EX):
        time.sleep(0.1)  # another process may only be asking `is_held`
        if not _take(lock, fcntl.LOCK_EX):
            raise Busy(if_busy)


def is_held(path: Path) -> bool:
    try:
        with path.open() as lock:
            return not _take(lock, fcntl.LOCK_SH)
    except FileNotFoundError:
        return False


def _path_of(name: str) -> Path:
    key = hashlib.sha256(f"{os.getuid()} {name!a}".encode()).hexdigest()[:16]
    return Path(tempfile.gettempdir(), f"tapwalk-{key}.lock")


def _take(lock: IO[str], mode: int) -> bool:
    try:
        fcntl.flock(lock, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
