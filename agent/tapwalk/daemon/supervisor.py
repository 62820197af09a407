"""Starts each job when its phones are free, and decides what follows when its worker ends."""

from __future__ import annotations

import asyncio
import logging
import time
from collections import defaultdict
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from tapwalk.daemon.device_monitor import DeviceList, DeviceMonitor
from tapwalk.daemon.jobs import STOPPED_ON_REQUEST, Ending, Job, JobState, phone_holders, phone_key
from tapwalk.daemon.policy import Policy
from tapwalk.daemon.queue import Queue
from tapwalk.errors import Busy, InputError, TapwalkError

log = logging.getLogger(__name__)

MOST_UNFINISHED_JOBS = 1000
_TICK_SECONDS = 0.2
_IDLE_TICK_SECONDS = 30
_LONGEST_BUSY_WAIT_SECONDS = 30
_REFUSED, _INTERRUPTED = InputError.exit_status, TapwalkError.exit_status
_DAEMON_ENDED = "the daemon ended while it ran"


class Worker(Protocol):
    """One start of one job, wherever it runs."""

    async def run(self) -> Ending:
        """Run the job to its end, and keep `job.progress` current meanwhile."""

    def stop(self) -> None:
        """Ask the run to stop at its next step and write its outputs."""

    def kill(self) -> None:
        """End the run at once. It can still be resumed."""


StartWorker = Callable[[Job], Worker]
EndOrphan = Callable[[Job], Coroutine[None, None, None]]


@dataclass
class _Setback:
    """Why a job whose worker has ended must wait before it gets another."""

    until: float = 0
    times_busy: int = 0
    was_refused: bool = False


class Supervisor:
    """The scheduler. It starts a `Worker` for each job that can run, and retries one that fails.

    The server runs `run` on its event loop, and the routes call `submit` and `stop` on the same
    loop.
    """

    def __init__(
        self,
        queue: Queue,
        monitor: DeviceMonitor,
        policy: Policy,
        start_worker: StartWorker,
        end_orphan: EndOrphan,
    ) -> None:
        self._end_orphan = end_orphan
        self._start_worker = start_worker
        self._queue = queue
        self._monitor = monitor
        self._policy = policy
        self._workers: dict[int, Worker] = {}
        self._setbacks: defaultdict[int, _Setback] = defaultdict(_Setback)
        self._news = asyncio.Event()
        self._is_closing = False

    async def run(self) -> None:
        """Supervise until closed, and then until every worker has ended."""
        async with asyncio.TaskGroup() as workers:
            for job in self._queue.unfinished:
                workers.create_task(self._end_orphan(job))
                self._take_over(job)
            while not self._is_closing:
                for job in self._startable():
                    workers.create_task(self._see_through(job, self._start(job)))
                self._queue.flush()
                self._news.clear()
                tick = _TICK_SECONDS if self._queue.unfinished else _IDLE_TICK_SECONDS
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._news.wait(), tick)

    def submit(self, job: Job) -> None:
        unfinished = self._queue.unfinished
        if len(unfinished) >= MOST_UNFINISHED_JOBS:
            raise Busy(f"The queue is full: it holds {MOST_UNFINISHED_JOBS} unfinished jobs.")
        for other in unfinished:
            if other.folder == job.folder:
                raise Busy(f"Job {other.id} already has {job.folder}.")
        self._queue.add(job)
        log.info("Job %d queued: %s", job.id, job.folder)
        self._news.set()

    def stop(self, job: Job) -> None:
        if job.state is JobState.WAITING:
            self._end(job, JobState.STOPPED, _INTERRUPTED, STOPPED_ON_REQUEST)
        elif job.state is JobState.RUNNING:
            self._move(job, JobState.STOPPING)
            self._workers[job.id].stop()

    def close(self) -> None:
        """Stop the workers at their next step, or at once if this is asked a second time."""
        for worker in self._workers.values():
            if self._is_closing:
                worker.kill()
            else:
                worker.stop()
        self._is_closing = True
        self._news.set()

    def _take_over(self, job: Job) -> None:
        """Settle the state of a job that a killed daemon left behind."""
        job.pid = None
        if job.state is JobState.STOPPING:
            self._end(job, JobState.STOPPED, _INTERRUPTED, STOPPED_ON_REQUEST)
        elif job.state is JobState.RUNNING:
            self._move(job, JobState.WAITING, _DAEMON_ENDED)

    def _startable(self) -> list[Job]:
        jobs = self._queue.unfinished
        working = [job for job in jobs if job.state is not JobState.WAITING]
        holders = phone_holders(working)
        room = self._policy.virtual_jobs - sum(job.is_virtual for job in working)
        startable = []
        for job in jobs:
            # Poll for running jobs too, so that the log says when their phones come and go.
            glance = self._monitor.glance
            seen = glance(job.device_settings, job.phones) if job.phones else DeviceList([])
            if job.state is not JobState.WAITING or not (seen and self._finds_phones(job, seen)):
                continue
            # A job claims its phones even while it waits, so that later jobs cannot starve it.
            ahead = [holders.setdefault(phone_key(phone), job) for phone in job.phones]
            if rival := next((other for other in ahead if other is not job), None):
                job.why = f"job {rival.id} has its phone first"
            elif time.monotonic() < self._setbacks[job.id].until:
                continue
            elif job.is_virtual and room <= 0:
                job.why = "the daemon is running as many virtual jobs as it may"
            else:
                room -= job.is_virtual
                startable.append(job)
        return startable

    def _finds_phones(self, job: Job, seen: DeviceList) -> bool:
        """Return True if the job's phones are attached. If they are not, set `job.why`."""
        if job.devices == [""] and len(seen.phones) > 1:
            self._end(job, JobState.FAILED, _REFUSED, seen.ambiguity)
            return False
        if job.devices == [""] and seen.phones:
            job.devices = list(seen.phones)
        missing = [phone for phone in job.phones if phone not in seen.phones]
        # A run begins with all its devices, but can go on with any one.
        if not missing or (len(missing) < len(job.devices) and job.has_run):
            return True
        job.why = seen.absence_of(missing[0])
        return False

    def _start(self, job: Job) -> Worker:
        job.starts += 1
        self._move(job, JobState.RUNNING)
        self._workers[job.id] = self._start_worker(job)
        return self._workers[job.id]

    async def _see_through(self, job: Job, worker: Worker) -> None:
        ending = await worker.run()
        del self._workers[job.id]
        job.result = ending.result or job.result
        if ending.was_busy:
            job.starts -= 1
        if ending.exit_status not in (_REFUSED, _INTERRUPTED):
            self._end(job, JobState.DONE, ending.exit_status, ending.why)
        elif job.state is JobState.STOPPING:
            self._end(job, JobState.STOPPED, _INTERRUPTED, STOPPED_ON_REQUEST)
        elif self._is_closing:
            self._move(job, JobState.WAITING, _DAEMON_ENDED)
        else:
            self._retry_or_fail(job, ending)
        self._news.set()

    def _retry_or_fail(self, job: Job, ending: Ending) -> None:
        setback = self._setbacks[job.id]
        if ending.was_busy:
            setback.times_busy += 1
            delay = min(self._policy.backoff(setback.times_busy), _LONGEST_BUSY_WAIT_SECONDS)
        elif ending.exit_status == _REFUSED:
            # A phone that has just gone is refused like a wrong one, so try once more to tell
            # which.
            if setback.was_refused or not job.phones:
                self._end(job, JobState.FAILED, _REFUSED, ending.why)
                return
            setback.was_refused = True
            delay = self._policy.backoff(1)
        else:
            job.failures += 1
            if job.failures > self._policy.restarts:
                self._end(job, JobState.FAILED, _INTERRUPTED, ending.why)
                return
            setback.was_refused = False
            delay = self._policy.backoff(job.failures)
        setback.until = time.monotonic() + delay
        why = f"{ending.why.rstrip('.')}; trying again after {delay:g} s"
        self._move(job, JobState.WAITING, why)

    def _end(self, job: Job, state: JobState, exit_status: int, why: str) -> None:
        job.exit_status, job.ended_at = exit_status, time.time()
        self._setbacks.pop(job.id, None)
        self._move(job, state, why)

    def _move(self, job: Job, state: JobState, why: str = "") -> None:
        job.state, job.why = state, why
        self._queue.save(job)
        log.info("Job %d %s%s", job.id, state, why and f": {why}")
