"""One attempt at a job on this host: it fetches the job, runs it here, and sends copies back."""

from __future__ import annotations

import asyncio
import logging
import shutil
import time
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from tapwalk.daemon.intake import device_tables
from tapwalk.daemon.jobs import Ending
from tapwalk.daemon.local_worker import LocalWorker
from tapwalk.daemon.policy import Policy
from tapwalk.errors import TapwalkError
from tapwalk.hosts.copies import Copier, fetch_copy
from tapwalk.hosts.inputs import fetch_inputs
from tapwalk.hosts.lease import Lease, Superseded
from tapwalk.hosts.order import read_order, settings_of
from tapwalk.hosts.process import HostedJob
from tapwalk.hosts.shared_store import SharedStore
from tapwalk.settings.loader import Settings
from tapwalk.store.folder import RunFolder

log = logging.getLogger(__name__)

_REST_AFTER_A_COPY = 10  # times as long as it took, so a large run spends little time on copies
_SECONDS_UNTIL_A_FIRST_COPY = 1
_TRIES_OF_THE_LAST_COPY = 4


@dataclass(frozen=True)
class Host:
    """What all the attempts on one worker share. Its `settings` override each job's own."""

    name: str
    folder: Path
    store: SharedStore
    settings: Settings
    copy_every_s: float


class Attempt:
    """A `Worker` that wraps a `LocalWorker`. The run is on local disk, and one process owns it."""

    def __init__(self, host: Host, job: str, number: int, phone: str | None) -> None:
        self._host = host
        self._phone = phone
        self._lease = Lease(host.store / f"jobs/{job}", number)
        self._folder = host.folder / f"{job}.{number}"
        self._job: HostedJob | None = None
        self._worker: LocalWorker | None = None
        self._is_stopping = False

    @property
    def progress(self) -> dict[str, Any]:
        return (self._job and self._job.progress) or {}

    async def run(self) -> Ending:
        try:
            ending = await self._run()
        except TapwalkError as error:
            ending = Ending(exit_status=error.exit_status, why=str(error))
        finally:
            await asyncio.to_thread(shutil.rmtree, self._folder, ignore_errors=True)
        # The submitter knows its files by their own paths.
        return ending.model_copy(update={"why": ending.why.replace(str(self._inputs), "")})

    def stop(self) -> None:
        self._is_stopping = True
        if self._worker:
            self._worker.stop()

    def kill(self) -> None:
        self.stop()
        if self._worker:
            self._worker.kill()

    @property
    def _inputs(self) -> Path:
        return self._folder / "inputs"

    async def _run(self) -> Ending:
        self._job, copier = await asyncio.to_thread(self._fetch)
        if self._is_stopping:
            raise TapwalkError("it was stopped before it began")
        self._worker = LocalWorker(self._job, Policy.stuck_seconds, "tapwalk.hosts.process")
        work = asyncio.create_task(self._worker.run())
        try:
            await self._copy_during(work, copier)
        except BaseException:
            self._worker.stop()  # not a kill, so that it leaves its phone as it found it
            await work
            raise
        await self._copy_at_the_end(copier)
        return work.result()

    def _fetch(self) -> tuple[HostedJob, Copier]:
        job, run = self._lease.job, RunFolder(self._folder / "run")
        order = read_order(job)
        self._lease.take()
        request = fetch_inputs(job, order, self._inputs)
        settings = settings_of(request).updated(self._host.settings.given())
        devices = [self._phone] if self._phone else request.devices
        fetched = fetch_copy(job, run)
        here = {"run": str(run.path), "devices": devices, "settings": settings.given()}
        hosted = HostedJob(
            order=request.model_copy(update=here),
            devices=devices,
            device_settings=device_tables(settings),
            actions_before=order.actions_before,
            starts=2 if fetched else 1,
            store=job.url,
            attempt=self._lease.attempt,
        )
        return hosted, Copier(self._lease, run, fetched)

    async def _copy_during(self, work: asyncio.Task[Ending], copier: Copier) -> None:
        rest = 0.0
        while not (await asyncio.wait([work], timeout=rest))[0]:
            began = time.monotonic()
            try:
                await asyncio.to_thread(copier.copy)
            except Superseded:
                raise
            except (TapwalkError, OSError) as error:
                log.warning("%s goes on without a new copy. %s", self._folder.name, error)
            least = self._host.copy_every_s if copier.has_copied else _SECONDS_UNTIL_A_FIRST_COPY
            rest = max(least, (time.monotonic() - began) * _REST_AFTER_A_COPY)

    async def _copy_at_the_end(self, copier: Copier) -> None:
        """If this fails, so does the attempt: a job has not ended until its report can be had."""
        for tries in count(1):
            try:
                await asyncio.to_thread(copier.copy)
                break
            except (TapwalkError, OSError) as error:
                if isinstance(error, Superseded) or tries == _TRIES_OF_THE_LAST_COPY:
                    raise TapwalkError(str(error)) from error
            await asyncio.sleep(2**tries)
