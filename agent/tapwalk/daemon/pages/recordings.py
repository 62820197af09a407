"""Recordings in progress. Each has a process, whose steps are appended to a flow as they come."""

from __future__ import annotations

import asyncio
import json
from base64 import b64decode
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from tapwalk.daemon.child import Child
from tapwalk.daemon.jobs import with_full_stop
from tapwalk.daemon.pages.changes import step_name
from tapwalk.daemon.pages.folder import Draft, FlowFolder
from tapwalk.daemon.pages.history import Change, History
from tapwalk.daemon.pages.recorded_steps import RecordedSteps, Written, literal
from tapwalk.errors import Busy, InputError
from tapwalk.flows.editing import FlowText
from tapwalk.flows.file import flow_text, step_from
from tapwalk.flows.remote import Wish
from tapwalk.flows.variables import has_variables
from tapwalk.settings.loader import Settings


@dataclass(frozen=True)
class Destination:
    """The flow that takes the steps, and the tab that may undo them.

    `needs_launch` is False if the new steps go on from where the flow ends.
    """

    folder: FlowFolder
    name: str
    history: History
    tab: str
    needs_launch: bool


class Recording(Child):
    """Runs one recorder process from the moment it is created, and saves its steps into a flow."""

    def __init__(self, to: Destination, request: Mapping[str, object]) -> None:
        super().__init__()
        self.is_ready = False
        self.trouble = ""
        self.replaying = 0  # the number of the flow's step that is being played first
        self.replay_failure = ""
        self.screen: dict[str, Any] | None = None
        self.picture = b""
        self._to = to
        self._app = ""
        self._heard: list[Written] = []  # the first is the launch
        self._saved = RecordedSteps(FlowText(""))
        self._is_saved = True
        self._follows_launch = False
        self._last_change: Change | None = None
        self._answers: asyncio.Queue[str] = asyncio.Queue()
        self._one_wish = asyncio.Lock()
        self.task = asyncio.create_task(self._run(request))

    @property
    def is_on(self) -> bool:
        return not self.task.done()

    async def ask(self, wish: Wish) -> None:
        """Have the device take an input, and wait until its step is saved."""
        async with self._one_wish:
            if self.is_stopping or not self.is_ready:
                raise Busy("The recording is not ready for that.")
            self.tell(asdict(wish))
            if refusal := await self._answers.get():
                raise InputError(f"That did not work: {with_full_stop(refusal)}")

    async def _run(self, request: Mapping[str, object]) -> None:
        try:
            await self.start("tapwalk.daemon.pages.recorder", json.dumps(request))
        except OSError as error:
            self.trouble = f"The recorder could not be started: {error.strerror}"
            return
        failure = ""
        async for message in self.messages():
            match message:
                case {"app": str(app), "steps": list(steps)}:
                    self._app, self._heard = app, steps
                    await asyncio.to_thread(self._save)
                    self.is_ready = True
                case {"screen": dict(screen), "picture": str(picture)}:
                    self.screen, self.picture = screen, b64decode(picture)
                case {"replaying": int(number), "failure": str(cause)}:
                    self.replaying, self.replay_failure = number, cause
                case {"answer": str(refusal)}:
                    self._answers.put_nowait(refusal)
                case {"error": str(error_message)}:
                    failure = self._to.folder.shortened(error_message)
        self._answers.put_nowait("the recording has ended")
        if await self.wait() and not failure:
            failure = "The recorder died. The daemon's log says why."
        await asyncio.to_thread(self._save_at_last)
        self.screen, self.picture = None, b""
        self.trouble = f"{failure} {self.trouble}".strip()

    def _save(self) -> None:
        saved = self._saved

        def with_steps(draft: Draft) -> str:
            nonlocal saved
            flow, text = draft.flow, FlowText(draft.text)
            steps = self._steps_for(text)
            with suppress(InputError):  # a subflow's variables count too, if it can be read
                flow = self._to.folder.with_subflows(draft).flow
            if has_variables(flow):
                steps = list(map(literal, steps))
            if steps and not (saved.steps or flow.app):
                text = text.with_top(app=self._app)
            saved = saved.updated(text, steps)
            return saved.text.text

        try:
            before, after = self._to.folder.change(self._to.name, with_steps)
        except (InputError, ValueError) as error:
            self._is_saved = len(self._heard) <= 1
            self.trouble = "" if self._is_saved else f"The latest steps are not saved yet. {error}"
        else:
            self._note(before, after, saved)
            self._saved, self._is_saved, self.trouble = saved, True, ""

    def _steps_for(self, text: FlowText) -> list[Written]:
        """Leave out the launch, unless the steps after it need one that the flow does not have."""
        launch, *steps = self._heard
        if not self._saved.steps:
            self._follows_launch = text.steps[-1:] == [launch]
        if self._follows_launch or not self._to.needs_launch:
            return steps
        return self._heard if steps or self._saved.steps or not text.steps else []

    def _note(self, before: Draft, after: Draft, saved: RecordedSteps) -> None:
        """Make each recorded step one change to undo, however often the recorder revises it."""
        if before == after:
            return
        last, name = self._last_change, f"Record {step_name(step_from(saved.steps[-1]))}"
        is_revision = len(saved.steps) <= len(self._saved.steps)
        if last and is_revision and not last.is_undone and last.after == before.text:
            last.name, last.after = name, after.text
        else:
            self._last_change = self._to.history.note(self._to.tab, name, before, after)

    def _save_at_last(self) -> None:
        """Save the last steps. If the flow's own file cannot take them, keep them in another."""
        if not self._is_saved:
            self._save()
        if not self._is_saved:
            text = flow_text({"app": self._app}, map(step_from, self._heard))
            with suppress(InputError):
                name = f"{self._to.name[: -len('.toml')]}-recorded.toml"
                name = self._to.folder.keep(name, ".toml", text.encode())
                self.trouble = f"{self._to.name} could not take the steps. They are in {name}."


class Recordings:
    """The latest `Recording` of each flow. The server calls `close` before it ends."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._latest: dict[Path, Recording] = {}

    def of(self, flow: Path) -> Recording | None:
        return self._latest.get(flow)

    def start(self, to: Destination, **request: object) -> None:
        flow = to.folder.flow(to.name)
        if (earlier := self.of(flow)) and earlier.is_on:
            raise Busy(f"{to.name} is being recorded already.")
        self._latest[flow] = Recording(to, request | {"settings": self._settings.given()})

    def forget(self, flow: Path) -> None:
        if (recording := self.of(flow)) and not recording.is_on:
            del self._latest[flow]

    async def close(self) -> None:
        for recording in self._latest.values():
            recording.stop()
        await asyncio.gather(*(recording.task for recording in self._latest.values()))
