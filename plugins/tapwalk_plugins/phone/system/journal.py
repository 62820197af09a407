"""The phone's own record of what reached it: the ground truth for tests and benchmarks."""

from __future__ import annotations

import json
import time
from pathlib import Path
from typing import TextIO


class Journal:
    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._file: TextIO | None = None
        self._began = time.monotonic()

    def write(self, line: dict[str, object]) -> None:
        if self._path is None:
            return
        # Opened late, so that a phone which is never used leaves nothing behind.
        if self._file is None:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._file = self._path.open("a", encoding="utf-8")
        stamped = {"t": round(time.monotonic() - self._began, 3)} | line
        print(json.dumps(stamped), file=self._file, flush=True)

    def close(self) -> None:
        if self._file:
            self._file.close()
