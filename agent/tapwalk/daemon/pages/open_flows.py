"""What the editor remembers of each flow until the daemon ends, for all its handlers."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from pathlib import Path

from starlette.requests import Request

from tapwalk.daemon.job_service import JobService
from tapwalk.daemon.jobs import Job
from tapwalk.daemon.pages import job_requests
from tapwalk.daemon.pages.exchange import folder_of
from tapwalk.daemon.pages.fields import Field, Typed
from tapwalk.daemon.pages.flow_view import Setup, view_of
from tapwalk.daemon.pages.folder import FlowFolder
from tapwalk.daemon.pages.history import History
from tapwalk.daemon.pages.recordings import Recordings
from tapwalk.errors import Busy, InputError


class OpenFlows:
    """Each flow's CSV file and device, its changes, its recording and its last play."""

    def __init__(self, service: JobService, recordings: Recordings) -> None:
        self.service = service
        self.recordings = recordings
        self.setups: defaultdict[Path, Setup] = defaultdict(Setup)
        self.histories: defaultdict[Path, History] = defaultdict(History)

    def require_idle(self, name: str, path: Path) -> None:
        recording, job = self.recordings.of(path), self.last_play(path)
        if recording and recording.is_on:
            raise Busy(f"{name} is being recorded. Stop that first.")
        if job and not job.has_ended:
            raise Busy(f"{name} is being played, as job {job.id}. Stop that first.")

    def last_play(self, flow: Path) -> Job | None:
        """Return the latest job that played this flow, or the job that resumed that play."""
        jobs = self.service.recent()[::-1]
        play = next((job for job in jobs if job.order.flow == str(flow)), None)
        return play and next(job for job in jobs if job.folder == play.folder)

    def device_field(self) -> Field:
        return job_requests.device_field(self.service.phones_last_seen())


def named_flow(request: Request) -> tuple[str, Path]:
    name = request.query_params.get("name", "")
    return name, folder_of(request).flow(name)


def tab_in(typed: Typed) -> str:
    return typed.get("tab", "")[:64]


async def require_sound_data(folder: FlowFolder, name: str, setup: Setup) -> None:
    if fault := (await asyncio.to_thread(view_of, folder, name, setup)).csv_fault:
        raise InputError(fault)
