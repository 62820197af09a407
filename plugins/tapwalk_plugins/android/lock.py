"""One tapwalk to a phone. The system lets go of the lock if its process dies."""

from __future__ import annotations

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote

from tapwalk.api import Busy
from tapwalk_plugins.android.adb import Link


@contextmanager
def holding(link: Link) -> Iterator[None]:
    phone = quote(f"{link.server.host}-{link.server.port}-{link.serial}", safe="")
    path = Path(tempfile.gettempdir(), f"tapwalk-{os.getuid()}-{phone}.lock")
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW, 0o600)) as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Busy(f"{link.serial} is in use by a tapwalk that is running now.") from None
        try:
            yield
        finally:
            path.unlink(missing_ok=True)
