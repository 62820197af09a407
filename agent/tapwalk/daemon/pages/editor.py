"""The flow editor's pages, its dialogs, and what its controls ask for."""

from __future__ import annotations

import asyncio
from dataclasses import replace
from pathlib import Path, PurePosixPath

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from tapwalk.daemon.bodies import body_of
from tapwalk.daemon.home import new_run_folder
from tapwalk.daemon.jobs import request_of
from tapwalk.daemon.pages import changes, job_requests, step_forms
from tapwalk.daemon.pages.exchange import folder_of, page, session_of, typed_in
from tapwalk.daemon.pages.fields import Faults, Field, beside, choices, read_all
from tapwalk.daemon.pages.flow_view import FlowView, Setup, StepView, view_of
from tapwalk.daemon.pages.folder import MOST_FOLDERS_SEARCHED, editor_page
from tapwalk.daemon.pages.job_view import JobView
from tapwalk.daemon.pages.last_play import PlayedVersion
from tapwalk.daemon.pages.open_flows import OpenFlows, named_flow, require_sound_data, tab_in
from tapwalk.drive.masking import Masker
from tapwalk.errors import InputError
from tapwalk.flows.csv_file import LARGEST_FILE
from tapwalk.flows.file import flow_text
from tapwalk.flows.variables import REFERENCE
from tapwalk.settings.tables import PrivacySettings

_NEW_FLOW = (Field("file", "Name", hint="checkout", is_required=True), job_requests.APP)
_ENCODING = Field(
    "encoding",
    "Encoding",
    "choice",
    default="utf-8",
    choices=choices("utf-8", "utf-16", "cp1252", "cp1251", "shift_jis", "gb18030"),
)


class Editor:
    """The handlers of the flow editor, but for those that record."""

    def __init__(self, flows: OpenFlows) -> None:
        self._flows = flows
        self._played: dict[Path, PlayedVersion] = {}
        self._one_reversal = asyncio.Lock()

    def routes(self) -> list[Route]:
        actions = self.undo, self.redo, self.copy, self.attach, self.upload, self.play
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
        folder, (name, path) = folder_of(request), named_flow(request)
        setup, job = self._flows.setups[path], self._flows.last_play(path)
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
            devices=self._flows.device_field().choices,
            recording=self._flows.recordings.of(path),
            play=job and JobView(job),
            played_version=job and self._played[path],
            history=self._flows.histories[path].newest_first,
            state=changes.fingerprint({"flow": view.draft.version, "data": view.data_version}),
            mask=Masker(self._flows.service.settings[PrivacySettings]).mask_text,
        )

    async def dialog(self, request: Request) -> Response:
        (name, _), asked = named_flow(request), request.query_params
        draft, dialog = folder_of(request).read(name), request.path_params["dialog"]
        values: dict[str, object] = {"name": name, "draft": draft}
        match dialog:
            case "text":
                pass
            case "settings":
                shown = changes.shown(step_forms.SETTINGS, draft.flow)
                values |= {"fields": step_forms.SETTINGS, "values": shown}
                values["shown"] = changes.fingerprint(shown)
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
        (name, path), typed = named_flow(request), await typed_in(request)
        change = changes.CHANGES.get(kind := request.path_params["change"])
        if change is None:
            raise HTTPException(404)
        edit = folder_of(request).change
        before, after = await asyncio.to_thread(edit, name, lambda draft: change(draft, typed))
        named = changes.name_of(kind, before, typed)
        self._flows.histories[path].note(tab_in(typed), named, before, after)
        return JSONResponse({"said": "Saved"})

    async def undo(self, request: Request) -> Response:
        return JSONResponse({"said": f"Undone: {await self._reverse(request, is_undone=False)}"})

    async def redo(self, request: Request) -> Response:
        return JSONResponse({"said": f"Redone: {await self._reverse(request, is_undone=True)}"})

    async def _reverse(self, request: Request, *, is_undone: bool) -> str:
        (name, path), typed = named_flow(request), await typed_in(request)
        history = self._flows.histories[path]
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
        (_, path), typed = named_flow(request), await typed_in(request)
        encoding = read_all([_ENCODING], typed)["encoding"] or _ENCODING.default
        if csv := typed.get("csv", ""):
            with beside("csv"):
                folder_of(request).csv(csv)
        self._flows.setups[path] = replace(self._flows.setups[path], csv=csv, encoding=encoding)
        return JSONResponse({})

    async def upload(self, request: Request) -> Response:
        (name, path), content = named_flow(request), await body_of(request, LARGEST_FILE)
        file = PurePosixPath(request.query_params.get("file", "")).name
        with beside("csv"):
            place, keep = str(PurePosixPath(name).parent / file), folder_of(request).keep
            csv = await asyncio.to_thread(keep, place, ".csv", content)
        self._flows.setups[path] = Setup(csv, device=self._flows.setups[path].device)
        return JSONResponse({"said": f"Saved as {csv}"})

    async def play(self, request: Request) -> Response:
        folder, (name, path) = folder_of(request), named_flow(request)
        setup = self._flows.setups[path]
        setup.device = (await typed_in(request)).get("device", "").strip()
        self._flows.require_idle(name, path)
        await require_sound_data(folder, name, setup)
        device = job_requests.device_in(folder, setup.device)
        app = folder.read(name).flow.app or ""  # one with a variable is filled in at the play
        asked = request_of(
            kind="play",
            run=str(folder.path / new_run_folder()),
            flow=str(path),
            app=job_requests.app_in(folder, app) if app and not REFERENCE.search(app) else None,
            csv=str(folder.csv(setup.csv)) if setup.csv else None,
            encoding=setup.encoding,
            devices=[device] if device else [],
        )
        try:
            with job_requests.beside_fields():
                await self._flows.service.submit(asked, may_wait=False)
        except Faults:
            raise
        except InputError as error:
            raise InputError(folder.shortened(error)) from error
        self._flows.recordings.forget(path)
        return JSONResponse({})


def _on_to(request: Request, name: str) -> Response:
    return JSONResponse({"go": session_of(request).root + editor_page(name)})
