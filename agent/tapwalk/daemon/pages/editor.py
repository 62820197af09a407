"""The flow editor's pages, its dialogs, and what its controls ask for."""

from __future__ import annotations

import asyncio
from collections import defaultdict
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
from tapwalk.daemon.pages.fields import Faults, Field, Typed, beside, choices, read_all
from tapwalk.daemon.pages.flow_view import FlowView, Setup, StepView, view_of
from tapwalk.daemon.pages.folder import MOST_FOLDERS_SEARCHED, Conflict, FlowFolder, editor_page
from tapwalk.daemon.pages.history import History
from tapwalk.daemon.pages.job_view import JobView
from tapwalk.daemon.pages.last_play import PlayedVersion
from tapwalk.daemon.pages.recordings import Destination, Recording, Recordings
from tapwalk.daemon.pages.screen import wish_in
from tapwalk.drive.masking import Masker
from tapwalk.errors import Busy, InputError
from tapwalk.flows.csv_file import LARGEST_FILE
from tapwalk.flows.file import flow_text
from tapwalk.flows.format import Flow
from tapwalk.flows.job import plan_play
from tapwalk.flows.secrets import Secrets
from tapwalk.runs import registry
from tapwalk.settings.tables import PrivacySettings

_NEW_FLOW = (Field("file", "Name", hint="checkout", is_required=True), job_requests.APP)
_ENCODING = Field(
    "encoding",
    "Encoding",
    "choice",
    default="utf-8",
    choices=choices("utf-8", "utf-16", "cp1252", "cp1251", "shift_jis", "gb18030"),
)
_START = Field(
    "start",
    "Begin",
    "choice",
    "Playing the steps does all that they do in the app, with the first row of the CSV file.",
    default="end",
    choices=(
        ("end", "Where the flow ends: play its steps first"),
        ("launch", "At the app's start, after a new Launch step"),
    ),
)
_WINDOW = Field(
    "window",
    "Open a web app in a window of its own",
    "flag",
    "You then use it there, and the editor does not show its screen.",
    default="false",
)


class Editor:
    """The handlers of the flow editor.

    It remembers each flow's CSV file and device, its changes, and the version that was played.
    """

    def __init__(self, service: JobService, recordings: Recordings) -> None:
        self._service = service
        self._recordings = recordings
        self._setups: defaultdict[Path, Setup] = defaultdict(Setup)
        self._histories: defaultdict[Path, History] = defaultdict(History)
        self._played: dict[Path, PlayedVersion] = {}
        self._one_reversal = asyncio.Lock()

    def routes(self) -> list[Route]:
        actions = (
            *(self.undo, self.redo, self.copy, self.attach, self.upload, self.play),
            *(self.record, self.operate, self.end_recording),
        )
        return [
            Route("/flows", self.flows),
            Route("/flows/new", self.new_dialog),
            Route("/flows/create", self.create, methods=["POST"]),
            Route("/flow", self.flow),
            Route("/flow/picture", self.picture),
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
        is_whole = await asyncio.to_thread(folder.is_searched_whole)
        limit = None if is_whole else MOST_FOLDERS_SEARCHED
        return await page(request, "flows.html", folder=folder.path, views=views, limit=limit)

    async def new_dialog(self, request: Request) -> Response:
        return await page(request, "dialogs/new.html", fields=_NEW_FLOW)

    async def create(self, request: Request) -> Response:
        values = read_all(_NEW_FLOW, await typed_in(request))
        text = flow_text({"app": values["app"]} if values["app"] else {}, [])
        with beside("file"):
            name = values["file"].removesuffix(".toml") + ".toml"
            folder_of(request).require_listed(name)
            name = folder_of(request).create(name, ".toml", text.encode())
        return _on_to(request, name)

    async def flow(self, request: Request) -> Response:
        folder, (name, path) = folder_of(request), _named_flow(request)
        setup, job = self._setups[path], self._last_play(path)
        view = await asyncio.to_thread(view_of, folder, name, setup)
        if job:
            self._played[path] = PlayedVersion.of(job, path, view, self._played.get(path))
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
            played_version=job and self._played[path],
            history=self._histories[path].newest_first,
            state=changes.fingerprint({"flow": view.draft.version, "data": view.data_version}),
            mask=Masker(self._service.settings[PrivacySettings]).mask_text,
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
                start = [_START] if _does_more_than_launch(draft.flow) else []
                values["fields"] = job_requests.APP, self._device_field(), *start, _WINDOW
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
        change = changes.CHANGES.get(kind := request.path_params["change"])
        if change is None:
            raise HTTPException(404)
        edit = folder_of(request).change
        before, after = await asyncio.to_thread(edit, name, lambda draft: change(draft, typed))
        named = changes.name_of(kind, before, typed)
        self._histories[path].note(_tab_in(typed), named, before, after)
        return JSONResponse({"said": "Saved"})

    async def undo(self, request: Request) -> Response:
        return JSONResponse({"said": f"Undone: {await self._reverse(request, is_undone=False)}"})

    async def redo(self, request: Request) -> Response:
        return JSONResponse({"said": f"Redone: {await self._reverse(request, is_undone=True)}"})

    async def _reverse(self, request: Request, *, is_undone: bool) -> str:
        (name, path), typed = _named_flow(request), await typed_in(request)
        history = self._histories[path]
        async with self._one_reversal:
            change = history.find(typed.get("change"), is_undone=is_undone)
            await asyncio.to_thread(history.reverse, change, folder_of(request), name)
        return change.name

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
            csv = await asyncio.to_thread(keep, place, ".csv", content)
        self._setups[path] = Setup(csv, device=self._setups[path].device)
        return JSONResponse({"said": f"Saved as {csv}"})

    async def play(self, request: Request) -> Response:
        folder, (name, path) = folder_of(request), _named_flow(request)
        setup = self._setups[path]
        setup.device = (await typed_in(request)).get("device", "").strip()
        self._require_idle(name, path)
        await self._require_playable(folder, name, setup)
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
        typed, setup = await typed_in(request), self._setups[path]
        values = read_all([job_requests.APP, job_requests.DEVICE, _START, _WINDOW], typed)
        app = job_requests.app_in(folder, values["app"])
        device = job_requests.device_in(folder, values["device"])
        if not (app or registry.has_scheme(device)):
            raise Faults({"app": "Name the app: a package or a URL."})
        self._require_idle(name, path)
        goes_on = values["start"] != "launch" and _does_more_than_launch(folder.read(name).flow)
        if goes_on:
            with beside("start"):
                await self._require_playable(folder, name, setup)
        setup.device = values["device"] or ""
        self._recordings.start(
            Destination(folder, name, self._histories[path], _tab_in(typed), not goes_on),
            app=app,
            device=device,
            has_window=bool(values["window"]),
            replay=str(path) if goes_on else None,
            csv=str(folder.csv(setup.csv)) if goes_on and setup.csv else None,
            encoding=setup.encoding,
        )
        return JSONResponse({})

    async def operate(self, request: Request) -> Response:
        """Send an input to the device that is being recorded on."""
        wish = wish_in(await typed_in(request))
        await self._recording(request).ask(wish)
        return JSONResponse({})

    async def picture(self, request: Request) -> Response:
        return Response(self._recording(request).picture, media_type="image/jpeg")

    async def end_recording(self, request: Request) -> Response:
        """End the recording, or dismiss the message of the last one."""
        _, path = _named_flow(request)
        if recording := self._recordings.of(path):
            recording.stop()
            self._recordings.forget(path)
        return JSONResponse({})

    def _recording(self, request: Request) -> Recording:
        name, path = _named_flow(request)
        if (recording := self._recordings.of(path)) and recording.is_on:
            return recording
        raise Conflict(f"{name} is not being recorded.")

    async def _require_playable(self, folder: FlowFolder, name: str, setup: Setup) -> None:
        if fault := (await asyncio.to_thread(view_of, folder, name, setup)).csv_fault:
            raise InputError(fault)
        csv, secrets = folder.csv(setup.csv) if setup.csv else None, Secrets(self._service.settings)
        try:
            await asyncio.to_thread(plan_play, folder.flow(name), csv, setup.encoding, secrets)
        except InputError as error:
            raise InputError(str(error).replace(f"{folder.path}/", "")) from error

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


def _tab_in(typed: Typed) -> str:
    return typed.get("tab", "")[:64]


def _does_more_than_launch(flow: Flow) -> bool:
    return any(step.do != "launch" for step in flow.steps)


def _on_to(request: Request, name: str) -> Response:
    return JSONResponse({"go": session_of(request).root + editor_page(name)})
