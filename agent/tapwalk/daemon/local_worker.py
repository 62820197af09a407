"""One worker's life, as the daemon sees it."""

from __future__ import annotations

import asyncio
import json
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress
from typing import Any

from tapwalk.daemon.jobs import Ending, Job
from tapwalk.daemon.policy import GRACE_SECONDS
from tapwalk.errors import TapwalkError

_LONGEST_MESSAGE = 64 * 2**20


class LocalWorker:
    def __init__(self, job: Job, stuck_seconds: float) -> None:
        self._job = job
        self._stuck_seconds = stuck_seconds
        self._process: Process | None = None
        self._settled_at_first: int | None = None
        self._ending: Ending | None = None
        self._must_stop = False

    async def run(self) -> Ending:
        try:
            self._process = process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "tapwalk.daemon.worker"),
                stdin=PIPE,
                stdout=PIPE,
                limit=_LONGEST_MESSAGE,
                start_new_session=True,  # A terminal's Ctrl-C is for the daemon.
            )
        except OSError as error:
            return _cut_short(f"its worker could not be started: {error.strerror}")
        assert process.stdin
        self._job.pid = process.pid
        process.stdin.write(self._job.model_dump_json().encode() + b"\n")
        if self._must_stop:
            self.stop()
        try:
            await self._listen(process)
            fate = _fate(await asyncio.wait_for(process.wait(), GRACE_SECONDS))
        except TimeoutError:
            self.kill()
            await process.wait()
            fate = f"gave no sign of life for {self._stuck_seconds:g} s, and was killed"
        self._job.pid = None
        return self._ending or _cut_short(f"its worker {fate}")

    def stop(self) -> None:
        """Have it stop at its next step, and write the outputs."""
        self._must_stop = True
        if self._process and self._process.stdin:
            self._process.stdin.close()
            asyncio.get_running_loop().call_later(GRACE_SECONDS, self.kill)

    def kill(self) -> None:
        if self._process and self._process.returncode is None:
            with suppress(ProcessLookupError):
                self._process.kill()

    async def _listen(self, process: Process) -> None:
        assert process.stdin and process.stdout
        try:
            while True:
                line = await asyncio.wait_for(process.stdout.readline(), self._stuck_seconds)
                if not line.endswith(b"\n"):
                    return
                with suppress(ValueError):  # Something printed while the worker was starting.
                    self._hear(json.loads(line))
        finally:
            process.stdin.close()

    def _hear(self, message: object) -> None:
        match message:
            case {"progress": dict(progress)}:
                self._note_progress(progress)
            case {"ending": ending}:
                self._ending = Ending.model_validate(ending)

    def _note_progress(self, progress: dict[str, Any]) -> None:
        self._job.progress = progress
        # Actions would not do as the measure: an app that dies at every launch uses them up too.
        if self._settled_at_first is None:
            self._settled_at_first = progress["settled"]
        elif progress["settled"] > self._settled_at_first:
            self._job.failures = 0


def _fate(status: int) -> str:
    return f"was killed by signal {-status}" if status < 0 else f"died with status {status}"


def _cut_short(why: str) -> Ending:
    return Ending(exit_status=TapwalkError.exit_status, why=why)
