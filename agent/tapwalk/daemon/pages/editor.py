"""The flow editor's pages, its dialogs, and what its controls ask for."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from tapwalk.daemon.bodies import body_of
from tapwalk.daemon.home import new_run_folder
from tapwalk.daemon.job_service import JobService
from tapwalk.daemon.jobs import Job
from tapwalk.daemon.pages import changes, job_requests, step_forms
from tapwalk.daemon.pages.exchange import folder_of, page, session_of, typed_in
from tapwalk.daemon.pages.fields import Faults, Field, beside, choices, read_all
from tapwalk.daemon.pages.flow_view import FlowView, Setup, StepView, view_of
from tapwalk.daemon.pages.folder import Conflict, Draft, editor_page
from tapwalk.daemon.pages.job_view import JobView
from tapwalk.daemon.pages.recordings import Recordings
from tapwalk.errors import Busy, InputError
from tapwalk.flows.csv_file import LARGEST_FILE
from tapwalk.flows.file import flow_text
from tapwalk.runs import registry

_NEW_FLOW = (Field("file", "Name", hint="checkout", is_required=True), job_requests.APP)
_ENCODING = Field(
    "encoding",
    "Encoding",
    "choice",
    default="utf-8",
    choices=choices("utf-8", "utf-16", "cp1252", "cp1251", "shift_jis", "gb18030"),
)


class Editor:
    """The handlers of the flow editor.

    It remembers each flow's CSV file, device and last change.
    """

    def __init__(self, service: JobService, recordings: Recordings) -> None:
        self._service = service
        self._recordings = recordings
        self._setups: defaultdict[Path, Setup] = defaultdict(Setup)
        self._last_changes: dict[Path, tuple[Draft, Draft]] = {}

    def routes(self) -> list[Route]:
        actions = (
            self.undo,
            self.copy,
            self.attach,
            self.upload,
            self.play,
            self.record,
            self.end_recording,
        )
        return [
            Route("/flows", self.flows),
            Route("/flows/new", self.new_dialog),
            Route("/flows/create", self.create, methods=["POST"]),
            Route("/flow", self.flow),
            Route("/flow/dialogs/{dialog}", self.dialog),
            Route("/flow/changes/{change}", self.change, methods=["POST"]),
            *(Route(f"/flow/{action.__name__}", action, methods=["POST"]) for action in actions),
        ]

    async def flows(self, request: Request) -> Response:
        folder = folder_of(request)

        def summary(name: str) -> FlowView:
            draft = folder.read(name)
            try:
                return FlowView(draft, draft.flow)
            except InputError as error:
                return FlowView(draft, fault=str(error))

        views = await asyncio.to_thread(lambda: list(map(summary, folder.flows())))
        return await page(request, "flows.html", folder=folder.path, views=views)

    async def new_dialog(self, request: Request) -> Response:
        return await page(request, "dialogs/new.html", fields=_NEW_FLOW)

    async def create(self, request: Request) -> Response:
        values = read_all(_NEW_FLOW, await typed_in(request))
        text = flow_text({"app": values["app"]} if values["app"] else {}, [])
        with beside("file"):
            name = values["file"].removesuffix(".toml") + ".toml"
            name = folder_of(request).create(name, ".toml", text.encode())
        return _on_to(request, name)

    async def flow(self, request: Request) -> Response:
        folder, (name, path) = folder_of(request), _named_flow(request)
        setup, job = self._setups[path], self._last_play(path)
        view = await asyncio.to_thread(view_of, folder, name, setup)
        last_change = self._last_changes.get(path)
        return await page(
            request,
            "editor.html",
            name=name,
            view=view,
            setup=setup,
            csvs=await asyncio.to_thread(folder.csvs),
            encoding=_ENCODING,
            addable=step_forms.ADDABLE,
            devices=self._device_field().choices,
            recording=self._recordings.of(path),
            play=job and JobView(job),
            can_undo=last_change and last_change[1].content == view.draft.content,
        )

    async def dialog(self, request: Request) -> Response:
        (name, path), asked = _named_flow(request), request.query_params
        draft, dialog = folder_of(request).read(name), request.path_params["dialog"]
        values: dict[str, object] = {"name": name, "draft": draft}
        match dialog:
            case "text":
                pass
            case "settings":
                shown = changes.shown(step_forms.SETTINGS, draft.flow)
                values |= {"fields": step_forms.SETTINGS, "values": shown}
                values["shown"] = changes.fingerprint(shown)
            case "record":
                values["fields"] = job_requests.APP, self._device_field()
                values["values"] = {
                    "app": draft.flow.app or "",
                    "device": self._setups[path].device,
                }
            case "add":
                fields = step_forms.fields_of(kind := changes.new_kind(asked), draft.flow)
                values |= {"fields": fields, "values": changes.shown(fields, None)}
                values |= {"kind": kind, "title": step_forms.TITLES[kind]}
            case "edit" | "delay" | "vision":
                index = changes.find_step(draft, asked)
                step = draft.flow.steps[index]
                fields = step_forms.fields_of(step.do, draft.flow)
                fields = (step_forms.DELAY,) if dialog == "delay" else fields
                values |= {"fields": fields, "values": changes.shown(fields, step)}
                values["row"] = StepView(step, index + 1, changes.step_marks(draft)[index])
            case _:
                raise HTTPException(404)
        return await page(request, f"dialogs/{dialog}.html", 200, **values)

    async def change(self, request: Request) -> Response:
        (name, path), typed = _named_flow(request), await typed_in(request)
        change = changes.CHANGES.get(request.path_params["change"])
        if change is None:
            raise HTTPException(404)
        edit = folder_of(request).change
        before, after = await asyncio.to_thread(edit, name, lambda draft: change(draft, typed))
        with suppress(InputError):  # There is no going back to a file that was broken.
            if before != after and before.flow:
                self._last_changes[path] = before, after
        return JSONResponse({"said": "Saved"})

    async def undo(self, request: Request) -> Response:
        name, path = _named_flow(request)
        last_change = self._last_changes.pop(path, None)

        def earlier(draft: Draft) -> str:
            if not last_change or draft.content != last_change[1].content:
                raise Conflict(f"{name} has changed since, so there is nothing to undo.")
            return last_change[0].text

        await asyncio.to_thread(folder_of(request).change, name, earlier)
        return JSONResponse({"said": "Undone"})

    async def copy(self, request: Request) -> Response:
        """Save text under a new name, when it cannot be saved in the flow's own file."""
        text = (await typed_in(request)).get("text", "")
        name = request.query_params.get("name", "").removesuffix(".toml") + "-copy.toml"
        return _on_to(request, folder_of(request).keep(name, ".toml", text.encode()))

    async def attach(self, request: Request) -> Response:
        (_, path), typed = _named_flow(request), await typed_in(request)
        encoding = read_all([_ENCODING], typed)["encoding"] or _ENCODING.default
        if csv := typed.get("csv", ""):
            with beside("csv"):
                folder_of(request).csv(csv)
        self._setups[path] = replace(self._setups[path], csv=csv, encoding=encoding)
        return JSONResponse({})

    async def upload(self, request: Request) -> Response:
        (name, path), content = _named_flow(request), await body_of(request, LARGEST_FILE)
        file = PurePosixPath(request.query_params.get("file", "")).name
        with beside("csv"):
            place, keep = str(PurePosixPath(name).parent / file), folder_of(request).keep
            self._setups[path].csv = await asyncio.to_thread(keep, place, ".csv", content)
        return JSONResponse({"said": f"Saved as {self._setups[path].csv}"})

    async def play(self, request: Request) -> Response:
        folder, (name, path) = folder_of(request), _named_flow(request)
        setup = self._setups[path]
        setup.device = (await typed_in(request)).get("device", "").strip()
        self._require_idle(name, path)
        device = job_requests.device_in(folder, setup.device)
        asked = job_requests.request_of(
            kind="play",
            run=str(folder.path / new_run_folder()),
            flow=str(path),
            app=job_requests.app_in(folder, folder.read(name).flow.app),
            csv=str(folder.csv(setup.csv)) if setup.csv else None,
            encoding=setup.encoding,
            devices=[device] if device else [],
        )
        try:
            await self._service.submit(asked)
        except InputError as error:
            raise InputError(str(error).replace(f"{folder.path}/", "")) from error
        self._recordings.forget(path)
        return JSONResponse({})

    async def record(self, request: Request) -> Response:
        folder, (name, path) = folder_of(request), _named_flow(request)
        values = read_all([job_requests.APP, job_requests.DEVICE], await typed_in(request))
        app = job_requests.app_in(folder, values["app"])
        device = job_requests.device_in(folder, values["device"])
        if not (app or registry.has_scheme(device)):
            raise Faults({"app": "Name the app: a package or a URL."})
        self._require_idle(name, path)
        self._setups[path].device = values["device"] or ""
        self._recordings.start(folder, name, app, device)
        return JSONResponse({})

    async def end_recording(self, request: Request) -> Response:
        """End the recording, or dismiss the message of the last one."""
        _, path = _named_flow(request)
        if recording := self._recordings.of(path):
            recording.stop()
            self._recordings.forget(path)
        return JSONResponse({})

    def _require_idle(self, name: str, path: Path) -> None:
        recording, job = self._recordings.of(path), self._last_play(path)
        if recording and recording.is_on:
            raise Busy(f"{name} is being recorded. Stop that first.")
        if job and not job.has_ended:
            raise Busy(f"{name} is being played, as job {job.id}. Stop that first.")

    def _last_play(self, flow: Path) -> Job | None:
        """Return the latest job that played this flow, or the job that resumed that play."""
        jobs = self._service.recent()[::-1]
        play = next((job for job in jobs if job.order.flow == str(flow)), None)
        return play and next(job for job in jobs if job.folder == play.folder)

    def _device_field(self) -> Field:
        return job_requests.device_field(self._service.phones_last_seen())


def _named_flow(request: Request) -> tuple[str, Path]:
    name = request.query_params.get("name", "")
    return name, folder_of(request).flow(name)


def _on_to(request: Request, name: str) -> Response:
    return JSONResponse({"go": session_of(request).root + editor_page(name)})
