"""Runs a job in a process on this machine."""

from __future__ import annotations

import asyncio
import logging
import os
import signal
import time
from contextlib import suppress
from typing import Any

from tapwalk.daemon.child import Child
from tapwalk.daemon.jobs import Ending, Job
from tapwalk.errors import TapwalkError
from tapwalk.store.locks import holder_of

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.5


class LocalWorker(Child):
    """A `Worker` that runs `tapwalk.daemon.worker`, and copies its progress into the job.

    `Supervisor` creates one for each start of a job. It is killed if it is silent for too long.
    """

    def __init__(
        self, job: Job, stuck_seconds: float, module: str = "tapwalk.daemon.worker"
    ) -> None:
        super().__init__()
        self._module = module
        self._job = job
        self._stuck_seconds = stuck_seconds
        self._settled_at_first: int | None = None

    async def run(self) -> Ending:
        try:
            self._job.pid = await self.start(self._module, self._job.model_dump_json())
        except OSError as error:
            return _cut_short(f"its worker could not be started: {error.strerror}")
        ending, fate = None, ""
        try:
            async for message in self.messages(self._stuck_seconds):
                match message:
                    case {"progress": dict(progress)}:
                        self._note_progress(progress)
                    case {"ending": dict(reported)}:
                        with suppress(ValueError):  # Then the exit status says how it ended.
                            ending = Ending.model_validate(reported)
        except TimeoutError:
            self.kill()
            fate = f"gave no sign of life for {self._stuck_seconds:g} s, and was killed"
        status = await self.wait()
        self._job.pid = None
        death = f"was killed by signal {-status}" if status < 0 else f"died with status {status}"
        return ending or _cut_short(f"its worker {fate or death}")

    def _note_progress(self, progress: dict[str, Any]) -> None:
        self._job.progress = progress
        # Actions are no measure of progress: an app that dies at every launch uses them up too.
        if self._settled_at_first is None:
            self._settled_at_first = progress["settled"]
        elif progress["settled"] > self._settled_at_first:
            self._job.failures = 0


async def end_orphan(job: Job, seconds: float) -> None:
    """Kill the worker that a dead daemon has left on this job, unless it ends in time by itself."""
    orphan, kill_at = holder_of(job.lock_name), time.monotonic() + seconds
    while orphan and holder_of(job.lock_name) == orphan:
        if time.monotonic() >= kill_at:
            log.warning("Job %d: its earlier worker has not ended, and is killed", job.id)
            with suppress(ProcessLookupError):
                os.kill(orphan, signal.SIGKILL)
            return
        await asyncio.sleep(_POLL_SECONDS)


def _cut_short(why: str) -> Ending:
    return Ending(exit_status=TapwalkError.exit_status, why=why)
