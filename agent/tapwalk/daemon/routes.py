"""The JSON API. docs/daemon.md describes it."""

from __future__ import annotations

import asyncio
import os
import re
from dataclasses import dataclass
from importlib.metadata import version

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from tapwalk.daemon.gate import refusal
from tapwalk.daemon.intake import device_tables, job_for
from tapwalk.daemon.jobs import Job, Order, State
from tapwalk.daemon.lookout import Lookout
from tapwalk.daemon.queue import Queue
from tapwalk.daemon.supervisor import Supervisor
from tapwalk.errors import Busy, InputError, TapwalkError, describe_invalid
from tapwalk.settings import Settings

LARGEST_BODY = 2**20
_BODY_SECONDS = 10
_ENDED_JOBS_LISTED = 20


@dataclass(frozen=True)
class Routes:
    queue: Queue
    supervisor: Supervisor
    lookout: Lookout
    settings: Settings

    def app(self) -> Starlette:
        return Starlette(
            routes=[
                Route("/api/status", self.status),
                Route("/api/jobs", self.jobs, methods=["GET", "POST"]),
                Route("/api/jobs/{id}", self.job),
                Route("/api/jobs/{id}/stop", self.stop, methods=["POST"]),
            ],
            exception_handlers=dict.fromkeys([HTTPException, TapwalkError, Exception], _refuse),
        )

    async def status(self, request: Request) -> JSONResponse:
        seen = await self.lookout.look(device_tables(self.settings))
        working = (job for job in self.queue.unfinished if job.state is not State.WAITING)
        holders = {phone: job.id for job in working for phone in job.phones}
        return JSONResponse(
            {
                "version": version("tapwalk"),
                "pid": os.getpid(),
                "devices": [{"address": phone, "job": holders.get(phone)} for phone in seen.phones],
                "devices_error": seen.error,
                "jobs": self._recent(),
            }
        )

    async def jobs(self, request: Request) -> JSONResponse:
        if request.method != "POST":
            return JSONResponse(self._recent())
        try:
            order = Order.model_validate_json(await _body(request))
        except ValidationError as error:
            raise InputError(describe_invalid("The request", error)) from None
        job = await asyncio.to_thread(job_for, order, self.settings)
        self.supervisor.submit(job)
        return JSONResponse(job.public(), 201, {"Location": f"/api/jobs/{job.id}"})

    async def job(self, request: Request) -> JSONResponse:
        return JSONResponse(self._named_job(request).public())

    async def stop(self, request: Request) -> JSONResponse:
        await _body(request)  # It has no use for one, but the limits hold here too.
        job = self._named_job(request)
        self.supervisor.stop(job)
        return JSONResponse(job.public())

    def _recent(self) -> list[dict[str, object]]:
        return [job.public() for job in self.queue.recent(_ENDED_JOBS_LISTED)]

    def _named_job(self, request: Request) -> Job:
        name = request.path_params["id"]
        if re.fullmatch(r"[0-9]{1,18}", name) and (job := self.queue.get(int(name))):
            return job
        raise HTTPException(404, f"There is no job {name[:40]}.")


async def _body(request: Request) -> bytes:
    body, size = b"", 0
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            # To its end, as a client that is cut off while it sends never reads the refusal.
            async for chunk in request.stream():
                size += len(chunk)
                if size <= LARGEST_BODY:
                    body += chunk
    except (TimeoutError, ClientDisconnect):
        if size <= LARGEST_BODY:
            raise HTTPException(408, f"The body did not arrive in {_BODY_SECONDS} s.") from None
    if size > LARGEST_BODY:
        raise HTTPException(413, f"A request's body may hold {LARGEST_BODY:,} bytes.")
    return body


async def _refuse(request: Request, error: Exception) -> JSONResponse:
    match error:
        case HTTPException():
            return refusal(error.status_code, error.detail, error.headers)
        case Busy():
            return refusal(409, str(error))
        case InputError():
            return refusal(400, str(error))
        case TapwalkError():
            return refusal(503, str(error))
        case _:
            return refusal(500, "The daemon failed on this request. Its log says why.")
