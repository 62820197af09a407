"""The operations on jobs that the API and the pages share."""

from __future__ import annotations

import asyncio
import re
from dataclasses import dataclass
from typing import Any

from starlette.exceptions import HTTPException

from tapwalk.daemon.device_monitor import DeviceList, DeviceMonitor
from tapwalk.daemon.intake import device_tables, job_for
from tapwalk.daemon.jobs import Job, JobRequest, phone_holders, phone_key
from tapwalk.daemon.queue import Queue
from tapwalk.daemon.supervisor import Supervisor
from tapwalk.daemon.targets import check_phones
from tapwalk.errors import Busy
from tapwalk.settings.loader import Settings

_ENDED_JOBS_LISTED = 20


@dataclass(frozen=True)
class JobService:
    """Submits and looks up jobs, and lists the phones. The routes call it on the event loop."""

    queue: Queue
    supervisor: Supervisor
    monitor: DeviceMonitor
    settings: Settings

    async def submit(self, request: JobRequest, *, may_wait: bool = True) -> Job:
        """Queue a job. Unless it `may_wait`, a phone that it names must be attached now."""
        job = await asyncio.to_thread(job_for, request, self.settings)
        if job.phones and request.kind != "resume":
            check_phones(job, await self.monitor.look(job.device_settings), may_wait=may_wait)
        self.supervisor.submit(job)
        return job

    def delete(self, job: Job) -> None:
        """Forget a job that has ended. Its run's folder stays."""
        if not job.has_ended:
            raise Busy(f"Job {job.id} has not ended. Stop it first.")
        self.queue.delete(job)

    def job(self, name: str) -> Job:
        if re.fullmatch(r"[0-9]{1,18}", name) and (job := self.queue.get(int(name))):
            return job
        raise HTTPException(404, f"There is no job {name[:40]}.")

    def recent(self) -> list[Job]:
        return self.queue.recent(_ENDED_JOBS_LISTED)

    async def look(self) -> DeviceList:
        return await self.monitor.look(device_tables(self.settings))

    def phones_last_seen(self) -> list[str]:
        """Return the phones for a form's suggestions, without waiting for adb."""
        seen = self.monitor.glance(device_tables(self.settings))
        return seen.phones if seen else []

    def devices(self, seen: DeviceList) -> list[dict[str, Any]]:
        jobs = {key: job.id for key, job in phone_holders(self.queue.unfinished).items()}
        return [{"address": phone, "job": jobs.get(phone_key(phone))} for phone in seen.phones]
