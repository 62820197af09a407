"""The handlers with which the editor starts and ends a recording, and operates its device."""

from __future__ import annotations

import asyncio

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from tapwalk.daemon.jobs import with_full_stop
from tapwalk.daemon.pages import job_requests
from tapwalk.daemon.pages.exchange import folder_of, page, typed_in
from tapwalk.daemon.pages.fields import Faults, Field, beside, read_all
from tapwalk.daemon.pages.flow_view import Setup
from tapwalk.daemon.pages.folder import Conflict, Draft, FlowFolder
from tapwalk.daemon.pages.open_flows import OpenFlows, named_flow, require_sound_data, tab_in
from tapwalk.daemon.pages.recordings import Destination, Recording
from tapwalk.daemon.pages.screen import wish_in
from tapwalk.errors import InputError
from tapwalk.flows.driver import StepFailed
from tapwalk.flows.format import Flow
from tapwalk.flows.job import plan_play
from tapwalk.flows.secrets import Secrets
from tapwalk.flows.variables import Scope
from tapwalk.runs import registry

_START = Field(
    "start",
    "Begin",
    "choice",
    "Playing the steps is a real play. It submits whatever they submit, with the first row of the"
    " CSV file if you chose one.",
    choices=(
        ("", "Choose…"),  # A play can order or send something, so it is never the default.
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


class EditorRecording:
    """Its routes go before the editor's, whose route for dialogs takes any name."""

    def __init__(self, flows: OpenFlows) -> None:
        self._flows = flows

    def routes(self) -> list[Route]:
        actions = self.record, self.operate, self.end_recording
        return [
            Route("/flow/dialogs/record", self.dialog),
            Route("/flow/picture", self.picture),
            *(Route(f"/flow/{action.__name__}", action, methods=["POST"]) for action in actions),
        ]

    async def dialog(self, request: Request) -> Response:
        name, path = named_flow(request)
        flow = folder_of(request).read(name).flow
        start = [_START] if _does_more_than_launch(flow) else []
        fields = job_requests.APP, self._flows.device_field(), *start, _WINDOW
        values = {"app": flow.app or "", "device": self._flows.setups[path].device}
        return await page(request, "dialogs/record.html", name=name, fields=fields, values=values)

    async def record(self, request: Request) -> Response:
        folder, (name, path) = folder_of(request), named_flow(request)
        typed, setup = await typed_in(request), self._flows.setups[path]
        values = read_all([job_requests.APP, job_requests.DEVICE, _START, _WINDOW], typed)
        draft = folder.read(name)
        app = job_requests.app_in(folder, self._filled_in(values["app"], draft))
        device = job_requests.device_in(folder, values["device"])
        if not (app or registry.has_scheme(device)):
            raise Faults({"app": "Name the app: a package or a URL."})
        self._flows.require_idle(name, path)
        has_steps = _does_more_than_launch(draft.flow)
        if has_steps and not values["start"]:
            raise Faults({"start": "The flow has steps already. Choose where to begin."})
        goes_on = has_steps and values["start"] == "end"
        if goes_on:
            with beside("start"):
                await self._require_playable(folder, name, setup)
        setup.device = values["device"] or ""
        self._flows.recordings.start(
            Destination(folder, name, self._flows.histories[path], tab_in(typed), not goes_on),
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
        _, path = named_flow(request)
        if recording := self._flows.recordings.of(path):
            recording.stop()
            self._flows.recordings.forget(path)
        return JSONResponse({})

    def _recording(self, request: Request) -> Recording:
        name, path = named_flow(request)
        if (recording := self._flows.recordings.of(path)) and recording.is_on:
            return recording
        raise Conflict(f"{name} is not being recorded.")

    def _filled_in(self, app: str | None, draft: Draft) -> str | None:
        """The dialog offers the flow's own app, which may hold variables."""
        secrets = Secrets(self._flows.service.settings)
        try:
            return app and Scope(draft.flow, secrets.given, secrets.of, {}).filled_in(app)
        except (InputError, StepFailed) as error:
            raise Faults({"app": f"Write the app out: {with_full_stop(str(error))}"}) from error

    async def _require_playable(self, folder: FlowFolder, name: str, setup: Setup) -> None:
        await require_sound_data(folder, name, setup)
        csv = folder.csv(setup.csv) if setup.csv else None
        secrets = Secrets(self._flows.service.settings)
        try:
            await asyncio.to_thread(plan_play, folder.flow(name), csv, setup.encoding, secrets)
        except InputError as error:
            raise InputError(folder.shortened(error)) from error


def _does_more_than_launch(flow: Flow) -> bool:
    return any(step.do != "launch" for step in flow.steps)
