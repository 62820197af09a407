"""The pages of devices, the queue and each run."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from tapwalk.daemon.job_service import JobService
from tapwalk.daemon.jobs import Job, request_of
from tapwalk.daemon.pages.exchange import folder_of, page, session_of, typed_in
from tapwalk.daemon.pages.job_requests import (
    beside_fields,
    exploration,
    may_wait,
    start_fields,
)
from tapwalk.daemon.pages.job_view import JobView
from tapwalk.errors import InputError

_MEDIA_TYPES = {".jpg": "image/jpeg", ".png": "image/png", ".csv": "text/csv"}
_CSP = "Content-Security-Policy"


@dataclass(frozen=True)
class Runs:
    """The handlers of the overview and of each job's page, report and files."""

    service: JobService

    def routes(self) -> list[Route]:
        return [
            Route("/", self.overview),
            Route("/start", self.start_dialog),
            Route("/jobs", self.start, methods=["POST"]),
            Route("/jobs/{id}", self.job),
            Route("/jobs/{id}/stop", self.stop, methods=["POST"]),
            Route("/jobs/{id}/resume", self.resume, methods=["POST"]),
            Route("/jobs/{id}/delete", self.delete, methods=["POST"]),
            Route("/jobs/{id}/map", self.map),
            Route("/jobs/{id}/report", self.report),
            Route("/jobs/{id}/files/{name:path}", self.file),
        ]

    async def overview(self, request: Request) -> Response:
        seen = await self.service.look()
        jobs = [self._view_of(job) for job in self.service.recent()]
        return await page(
            request,
            "overview.html",
            devices=self.service.devices(seen),
            devices_error=seen.error,
            queue=[view for view in jobs if not view.job.has_ended],
            ended=[view for view in reversed(jobs) if view.job.has_ended],
        )

    async def start_dialog(self, request: Request) -> Response:
        flows = await asyncio.to_thread(folder_of(request).flows)
        fields = start_fields(self.service.settings, (await self.service.look()).phones, flows)
        values = {
            field.name: request.query_params.get(field.name, field.default) for field in fields
        }
        return await page(request, "dialogs/start.html", fields=fields, values=values)

    async def start(self, request: Request) -> Response:
        typed, folder = await typed_in(request), folder_of(request)
        asked = await asyncio.to_thread(exploration, typed, folder, self.service.settings)
        with beside_fields():
            return _on_to(request, await self.service.submit(asked, may_wait=may_wait(typed)))

    async def job(self, request: Request) -> Response:
        job = self._named_job(request)
        editor = None
        with suppress(InputError):
            editor = job.order.flow and folder_of(request).name_of(Path(job.order.flow))
        return await page(request, "job.html", view=self._view_of(job), editor=editor)

    async def stop(self, request: Request) -> Response:
        self.service.supervisor.stop(self._named_job(request))
        return JSONResponse({})

    async def resume(self, request: Request) -> Response:
        asked = request_of(kind="resume", run=self._job_with_run(request).order.run)
        return _on_to(request, await self.service.submit(asked))

    async def delete(self, request: Request) -> Response:
        job = self._named_job(request)
        self.service.delete(job)
        if "leave" in request.query_params:
            return JSONResponse({"go": session_of(request).root})
        kept = f" Its run stays in {job.folder}." if job.has_run else ""
        return JSONResponse({"said": f"Job {job.id} is deleted.{kept}"})

    async def map(self, request: Request) -> Response:
        """Render the map and the findings, which are too slow to read for the live page."""
        job, files = self._job_with_run(request), _files(request)
        report, drawn = await asyncio.to_thread(job.files.report_and_map, files)
        return await page(request, "job_map.html", job=job, report=report, map=drawn)

    async def report(self, request: Request) -> Response:
        job, files = self._job_with_run(request), _files(request)
        html = await asyncio.to_thread(job.files.report_page, files, files.removesuffix("/files/"))
        # It names its own script by hash, in a policy of its own.
        return HTMLResponse(html.encode(errors="replace"), headers={_CSP: "frame-ancestors 'none'"})

    async def file(self, request: Request) -> Response:
        name = request.path_params["name"]
        if (path := self._job_with_run(request).files.output(name)) is None:
            raise HTTPException(404, "This run has no such file.")
        headers = {_CSP: "sandbox; default-src 'none'; frame-ancestors 'none'"}
        if name.startswith("screenshots/"):  # The map asks for all of them at each change.
            headers["Cache-Control"] = "private, max-age=60"
        kind = _MEDIA_TYPES.get(path.suffix, "text/plain")
        return FileResponse(path, headers=headers, media_type=kind)

    def _view_of(self, job: Job) -> JobView:
        return JobView(job, self.service.queue.successor_of(job) if job.has_ended else None)

    def _named_job(self, request: Request) -> Job:
        return self.service.job(request.path_params["id"])

    def _job_with_run(self, request: Request) -> Job:
        job = self._named_job(request)
        if not job.has_run:
            raise HTTPException(404, f"Job {job.id} has no run in {job.folder}.")
        return job


def _files(request: Request) -> str:
    return f"{session_of(request).root}jobs/{request.path_params['id']}/files/"


def _on_to(request: Request, job: Job) -> Response:
    return JSONResponse({"go": f"{session_of(request).root}jobs/{job.id}"})
