"""The JSON API. docs/daemon.md describes it."""

from __future__ import annotations

import os
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from tapwalk.daemon.auth import refusal
from tapwalk.daemon.bodies import body_of
from tapwalk.daemon.job_service import JobService
from tapwalk.daemon.jobs import JobRequest, Name
from tapwalk.daemon.pages.folder import FlowFolder, editor_page
from tapwalk.daemon.sessions import Sessions
from tapwalk.errors import Busy, InputError, TapwalkError, describe_invalid

_Body = TypeVar("_Body", bound=BaseModel)


class _Login(BaseModel):
    """The body of `POST /api/logins`."""

    model_config = ConfigDict(extra="forbid", strict=True)

    flows: Name
    flow: Name | None = None


@dataclass(frozen=True)
class Routes:
    """The handlers of the API. `AuthMiddleware` has checked the token before they are called."""

    service: JobService
    sessions: Sessions

    def app(self) -> Starlette:
        return Starlette(
            routes=[
                Route("/api/status", self.status),
                Route("/api/jobs", self.jobs, methods=["GET", "POST"]),
                Route("/api/jobs/{id}", self.job, methods=["GET", "DELETE"]),
                Route("/api/jobs/{id}/stop", self.stop, methods=["POST"]),
                Route("/api/logins", self.login, methods=["POST"]),
            ],
            exception_handlers=dict.fromkeys([HTTPException, TapwalkError, Exception], _refuse),
        )

    async def status(self, request: Request) -> JSONResponse:
        seen = await self.service.look()
        return JSONResponse(
            {
                "version": version("tapwalk"),
                "pid": os.getpid(),
                "devices": self.service.devices(seen),
                "devices_error": seen.error,
                "jobs": self._recent(),
            }
        )

    async def jobs(self, request: Request) -> JSONResponse:
        if request.method != "POST":
            return JSONResponse(self._recent())
        job = await self.service.submit(await _read(request, JobRequest))
        return JSONResponse(job.public(), 201, {"Location": f"/api/jobs/{job.id}"})

    async def job(self, request: Request) -> JSONResponse:
        job = self.service.job(request.path_params["id"])
        if request.method == "DELETE":
            self.service.delete(job)
        return JSONResponse(job.public())

    async def stop(self, request: Request) -> JSONResponse:
        await body_of(request)  # It has no use for one, but the limits hold here too.
        job = self.service.job(request.path_params["id"])
        self.service.supervisor.stop(job)
        return JSONResponse(job.public())

    async def login(self, request: Request) -> JSONResponse:
        asked = await _read(request, _Login)
        folder = FlowFolder.at(Path(asked.flows))
        page = editor_page(folder.name_of(folder.flow(asked.flow))) if asked.flow else ""
        ticket = self.sessions.invite(folder.path, page)
        return JSONResponse({"url": f"http://{request.headers['host']}/login/{ticket}"}, 201)

    def _recent(self) -> list[dict[str, object]]:
        return [job.public() for job in self.service.recent()]


async def _read(request: Request, shape: type[_Body]) -> _Body:
    try:
        return shape.model_validate_json(await body_of(request))
    except ValidationError as error:
        raise InputError(describe_invalid("The request", error)) from None


def explained(error: Exception) -> tuple[int, str]:
    """Return the HTTP status and the message for an error."""
    match error:
        case HTTPException():
            return error.status_code, error.detail
        case Busy():
            return 409, str(error)
        case InputError():
            return 400, str(error)
        case TapwalkError():
            return 503, str(error)
        case _:
            return 500, "The daemon failed on this request. Its log says why."


async def _refuse(request: Request, error: Exception) -> JSONResponse:
    return refusal(*explained(error), error.headers if isinstance(error, HTTPException) else None)
