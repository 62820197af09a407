"""Both ends of the protocol between the daemon and a worker or recorder process.

The child reads its request as one line of JSON from standard input, and writes its messages as
lines of JSON. The daemon asks it to stop by closing that input, which the daemon's death does too.
"""

from __future__ import annotations

import asyncio
import json
import os
import signal
import sys
import time
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator
from contextlib import suppress
from threading import Event, Thread
from typing import Any

from tapwalk.daemon.policy import GRACE_SECONDS
from tapwalk.errors import TapwalkError

_LONGEST_MESSAGE = 64 * 2**20


class Child:
    """The daemon's end. Call `start`, read `messages` to their end, and then call `wait`."""

    def __init__(self) -> None:
        self._process: Process | None = None
        self.is_stopping = False

    async def start(self, module: str, request: str) -> int:
        """Start the process, and return its id. Raises `OSError`."""
        self._process = process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", module),
            stdin=PIPE,
            stdout=PIPE,
            limit=_LONGEST_MESSAGE,
            start_new_session=True,  # A terminal's Ctrl-C is for the daemon.
        )
        assert process.stdin
        process.stdin.write(request.encode() + b"\n")
        if self.is_stopping:
            self.stop()
        return process.pid

    def tell(self, message: object) -> None:
        assert self._process and self._process.stdin
        self._process.stdin.write(json.dumps(message).encode() + b"\n")

    async def messages(self, longest_silence: float | None = None) -> AsyncIterator[object]:
        """Yield each message. Raises `TimeoutError` if none comes for so many seconds."""
        assert self._process and self._process.stdout
        read = self._process.stdout.readline
        while (line := await asyncio.wait_for(read(), longest_silence)).endswith(b"\n"):
            with suppress(ValueError):  # A library printed something while the child was starting.
                yield json.loads(line)

    async def wait(self) -> int:
        """Return the exit status. A child that does not exit in time is killed."""
        assert self._process
        self.stop()
        return await self._process.wait()

    def stop(self) -> None:
        """Ask the child to finish its step and exit. It is killed if it takes too long."""
        self.is_stopping = True
        if self._process and self._process.stdin:
            self._process.stdin.close()
            asyncio.get_running_loop().call_later(GRACE_SECONDS, self.kill)

    def kill(self) -> None:
        if self._process and self._process.returncode is None:
            with suppress(ProcessLookupError):
                self._process.kill()


class Parent:
    """The child's end. Create it before anything else, because it takes over standard output."""

    def __init__(self) -> None:
        self._pipe = os.fdopen(os.dup(1), "wb", buffering=0)
        os.dup2(2, 1)  # What a plugin prints must not be taken for a message.
        self.request = sys.stdin.buffer.readline()
        if not self.request.endswith(b"\n"):  # The daemon has died already.
            sys.exit(TapwalkError.exit_status)
        self.stop = Event()
        Thread(target=self._stop_when_input_closes, daemon=True).start()

    def send(self, **message: object) -> None:
        with suppress(BrokenPipeError):
            self._pipe.write(json.dumps(message).encode() + b"\n")

    def hear(self, message: Any) -> None:
        """Called in another thread with each message that the daemon sends after the request."""

    def _stop_when_input_closes(self) -> None:
        # Unbuffered, because a buffer's lock must not be held by this thread as Python exits.
        with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as lines:
            for line in lines:
                self.hear(json.loads(line))
        self.stop.set()
        time.sleep(GRACE_SECONDS)
        os.kill(os.getpid(), signal.SIGKILL)  # There may be no daemon left to do it.
