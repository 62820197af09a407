"""The phone's own record of what reached it: the ground truth for tests and benchmarks."""

from __future__ import annotations

import errno
import json
import time
from io import FileIO
from pathlib import Path

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Journal:
    """Appends events to a file as JSON lines. If it has no path, it writes nothing."""

    def __init__(self, path: Path | None, device: str | None) -> None:
        self._path = path
        self._mark = {} if device is None else {"device": device}
        self._file: FileIO | None = None
        self._unwritten = b""
        self._began = time.monotonic()

    def write(self, line: dict[str, object]) -> None:
        if self._path is None:
            return
        stamped = {"t": round(time.monotonic() - self._began, 3), **self._mark, **line}
        self._unwritten += json.dumps(stamped).encode() + b"\n"
        try:
            # Open the file on first use, so that an unused phone leaves nothing behind.
            if self._file is None:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                self._file = FileIO(self._path, "a")
            # Append in one unbuffered write, so that other phones' lines cannot split this one.
            self._unwritten = self._unwritten[self._file.write(self._unwritten) :]
        except OSError as error:
            # A full disk on the host must not stop the phone. The next write retries this line.
            if error.errno not in _NO_ROOM:
                raise

    def close(self) -> None:
        if self._file:
            self._file.close()
