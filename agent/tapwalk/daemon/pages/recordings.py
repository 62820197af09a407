"""Recordings in progress. Each has a process, whose steps are appended to a flow as they come."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from tapwalk.daemon.child import Child
from tapwalk.daemon.pages.folder import Draft, FlowFolder
from tapwalk.errors import Busy, InputError
from tapwalk.flows.editing import FlowText
from tapwalk.flows.file import flow_text, step_from
from tapwalk.settings.loader import Settings

_Steps = list[dict[str, Any]]


class Recording(Child):
    """Runs one recorder process from the moment it is created, and saves its steps into a flow."""

    def __init__(self, folder: FlowFolder, name: str, request: Mapping[str, object]) -> None:
        super().__init__()
        self.is_ready = False
        self.trouble = ""
        self._folder, self._name = folder, name
        self._app = ""
        self._heard: _Steps = []
        self._saved: _Steps = []
        self.task = asyncio.create_task(self._run(request))

    @property
    def is_on(self) -> bool:
        return not self.task.done()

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
                case {"error": str(error_message)}:
                    failure = error_message
        if await self.wait() and not failure:
            failure = "The recorder died. The daemon's log says why."
        await asyncio.to_thread(self._save_at_last)
        self.trouble = f"{failure} {self.trouble}".strip()

    def _save(self) -> None:
        if self._saved == self._heard:
            return
        try:
            self._folder.change(self._name, self._appended)
        except (InputError, ValueError) as error:
            self.trouble = f"The latest steps are not saved yet. {error}"
        else:
            self._saved, self.trouble = self._heard, ""

    def _save_at_last(self) -> None:
        """Save the last steps. If the flow's own file cannot take them, keep them in another."""
        self._save()
        if self._saved != self._heard:
            text = flow_text({"app": self._app}, map(step_from, self._heard))
            with suppress(InputError):
                name = f"{self._name[: -len('.toml')]}-recorded.toml"
                name = self._folder.keep(name, ".toml", text.encode())
                self.trouble = f"{self._name} could not take the steps. They are in {name}."

    def _appended(self, draft: Draft) -> str:
        """Add the new steps. Replace those that the recorder revised, unless they were edited."""
        flow, text = draft.flow, FlowText(draft.text)
        if not (self._saved or flow.app):
            text = text.with_top(app=self._app)
        pairs = enumerate(zip(self._saved, self._heard, strict=False))
        same = next((n for n, (a, b) in pairs if a != b), min(len(self._saved), len(self._heard)))
        for step in reversed(self._saved[same:]):
            if text.steps[-1:] == [step]:
                text = text.deleted(len(text.steps) - 1)
        for step in self._heard[same:]:
            if not (step["do"] == "launch" and text.steps[-1:] == [step]):
                text = text.inserted(len(text.steps), step)
        return text.text


class Recordings:
    """The latest `Recording` of each flow. The server calls `close` before it ends."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._latest: dict[Path, Recording] = {}

    def of(self, flow: Path) -> Recording | None:
        return self._latest.get(flow)

    def start(self, folder: FlowFolder, name: str, app: str | None, device: str) -> None:
        flow = folder.flow(name)
        if (earlier := self.of(flow)) and earlier.is_on:
            raise Busy(f"{name} is being recorded already.")
        request = {"app": app, "device": device, "settings": self._settings.given()}
        self._latest[flow] = Recording(folder, name, request)

    def forget(self, flow: Path) -> None:
        if (recording := self.of(flow)) and not recording.is_on:
            del self._latest[flow]

    async def close(self) -> None:
        for recording in self._latest.values():
            recording.stop()
        await asyncio.gather(*(recording.task for recording in self._latest.values()))
