"""The routes of the pages. `AuthMiddleware` has admitted a request before it arrives here."""

from __future__ import annotations

from importlib.resources import files

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route

from tapwalk.daemon.job_service import JobService
from tapwalk.daemon.pages.editor import Editor
from tapwalk.daemon.pages.editor_recording import EditorRecording
from tapwalk.daemon.pages.exchange import page
from tapwalk.daemon.pages.fields import Faults
from tapwalk.daemon.pages.open_flows import OpenFlows
from tapwalk.daemon.pages.recordings import Recordings
from tapwalk.daemon.pages.runs import Runs
from tapwalk.daemon.routes import explained
from tapwalk.errors import TapwalkError

_ASSETS = {
    **dict.fromkeys(["base.css", "map.css", "map.js"], "tapwalk.report"),
    **dict.fromkeys(["pages.css", "live.js", "forms.js", "job.js"], "tapwalk.daemon"),
    **dict.fromkeys(
        ["editor.css", "editor.js", "editor_history.js", "editor_screen.js"], "tapwalk.daemon"
    ),
}


def pages_app(service: JobService, recordings: Recordings) -> Starlette:
    flows = OpenFlows(service, recordings)
    routes = [
        Route("/assets/{name}", _asset),
        *Runs(service).routes(),
        *EditorRecording(flows).routes(),
        *Editor(flows).routes(),
    ]
    return Starlette(
        routes=[Mount("/ui/{session}", routes=routes)],
        exception_handlers=dict.fromkeys([HTTPException, TapwalkError, Exception], _refuse),
    )


async def _asset(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in _ASSETS:
        raise HTTPException(404)
    kind = "text/css" if name.endswith(".css") else "text/javascript"
    return Response((files(_ASSETS[name]) / "web" / name).read_bytes(), media_type=kind)


async def _refuse(request: Request, error: Exception) -> Response:
    status, message = explained(error)
    if "text/html" in request.headers.get("accept", ""):
        return await page(request, "refusal.html", status, message=message)
    faults = error.by_field if isinstance(error, Faults) else {}
    return JSONResponse({"error": message, "fields": faults}, status)
