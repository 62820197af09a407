"""Keeps a closed pipe, a full disk or a vanished terminal from ending a command."""

from __future__ import annotations

import errno
import io
import os
import sys
from typing import TYPE_CHECKING, TextIO

from tapwalk.errors import TapwalkError

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

_NOBODY_READS = (errno.EPIPE, errno.EIO, errno.EBADF)


class _LossyFile(io.FileIO):
    """A file that drops what cannot be written. `failure` says why, if somebody wanted it."""

    failure: OSError | None = None

    def write(self, data: ReadableBuffer) -> int:
        try:
            return super().write(data)
        except OSError as error:
            self.failure = None if error.errno in _NOBODY_READS else error
            return memoryview(data).nbytes


def make_streams_lossy() -> None:
    """From now on, drop the output that cannot be written."""
    # If a standard stream was closed, run.db would take its number, and receive its output.
    while (free := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(free, True)
    os.close(free)
    if sys.stdout is sys.__stdout__:  # unless a caller is capturing it
        sys.stdout = _lossy(1, sys.stdout)
    if sys.stderr is sys.__stderr__:
        sys.stderr = _lossy(2, sys.stderr)


def require_output_delivered() -> None:
    sys.stdout.flush()
    file = getattr(getattr(sys.stdout, "buffer", None), "raw", None)
    if isinstance(file, _LossyFile) and file.failure:
        raise TapwalkError(f"Cannot write to standard output: {file.failure.strerror}")


def _lossy(descriptor: int, like: TextIO | None) -> TextIO:
    buffer = io.BufferedWriter(_LossyFile(descriptor, "w", closefd=False))
    encoding = like.encoding if like else None
    return io.TextIOWrapper(buffer, encoding, errors="backslashreplace", line_buffering=True)
