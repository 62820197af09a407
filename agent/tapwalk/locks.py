"""Locks between this user's processes. The system lets go of one if its process dies."""

from __future__ import annotations

import fcntl
import hashlib
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tapwalk.errors import Busy


@contextmanager
def exclusively(name: str, if_busy: str) -> Iterator[None]:
    """Be the only process that holds `name`, or raise `Busy` with this message."""
    key = hashlib.sha256(f"{os.getuid()} {name!a}".encode()).hexdigest()[:16]
    path = Path(tempfile.gettempdir(), f"tapwalk-{key}.lock")
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW, 0o600)) as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Busy(if_busy) from None
        if not os.fstat(lock.fileno()).st_nlink:  # its last holder removed it just now
            raise Busy(if_busy)
        try:
            yield
        finally:
            path.unlink(missing_ok=True)
