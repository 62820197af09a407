"""Records what a person does on a device, and what they do to a picture of its screen."""

from __future__ import annotations

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext, suppress
from queue import Empty, SimpleQueue
from threading import Event
from typing import Protocol

from tapwalk.device.errors import DeviceError
from tapwalk.device.protocol import Deed, Device, DeviceRequest, Pausable, Recordable
from tapwalk.drive.extensions import Extensions
from tapwalk.flows.driver import FlowDriver, FlowListener, StepFailed
from tapwalk.flows.format import Step
from tapwalk.flows.job import PlayJob
from tapwalk.flows.player import Player
from tapwalk.flows.recorder import Recording
from tapwalk.flows.remote import Frame, Remote, Wish
from tapwalk.flows.secrets import Secrets
from tapwalk.runs import registry
from tapwalk.runs.lifecycle import manage_device
from tapwalk.runs.record import app_of
from tapwalk.store.records import Verdict

_TICK_SECONDS = 0.1
_SHORTEST_REST_SECONDS = 0.6
_REST_PER_LOOK = 3  # times as long as the look took, so that a slow device is mostly left alone


class Viewer(Protocol):
    """Where the person sees the screen and the steps, and asks for inputs."""

    stop: Event
    wishes: SimpleQueue[Wish]

    def show_steps(self, app: str, steps: list[Step]) -> None: ...

    def show_frame(self, frame: Frame) -> None: ...

    def show_replay(self, number: int, failure: str = "") -> None:
        """Say which step of the flow is being played before the recording, or why it failed."""

    def answer(self, refusal: str) -> None:
        """Called once for each wish, with "" if all went well."""


class _Stopped(Exception):
    """The person has ended the recording."""


class RemoteRecording(FlowListener):
    """Records on one device until the viewer says stop. `first` is played before it begins."""

    def __init__(self, viewer: Viewer, secrets: Secrets, first: PlayJob | None) -> None:
        self._viewer = viewer
        self._secrets = secrets
        self._first = first
        self._heard: SimpleQueue[Deed] = SimpleQueue()  # from the device's own recorder
        self._is_replaying = False
        self._next_look_at = 0.0

    def run(self, request: DeviceRequest) -> None:
        # The recording reads a picture only where a touch meets no node.
        settings = request.settings.updated({"vision": {"explore": False}})
        with registry.open_device(request) as opened, ThreadPoolExecutor(1) as pool:
            self._opened, self._app = opened, app_of(opened)
            device = manage_device(opened, settings, self._secrets.masker, Extensions(settings))
            self._driver = FlowDriver(device, settings, self)
            self._recording = Recording(device.read_picture)
            self._remote = Remote(self._driver)
            # Picturing a long page scrolls it, which would disturb a person at its window.
            self._is_shown = not (request.is_attended and device.is_web)
            is_ready = Event()
            listening = pool.submit(self._listen, opened, is_ready)
            listening.add_done_callback(lambda _: self._viewer.stop.set())
            listening.add_done_callback(lambda _: is_ready.set())
            try:
                is_ready.wait()
                if not listening.done():
                    device.may_be_running = True
                    self._replay()
                    self._serve()
            except _Stopped:
                pass
            finally:
                self._viewer.stop.set()
            try:
                listening.result()
            finally:
                self._add(self._unread())

    def on_tick(self) -> None:
        if self._is_replaying and self._viewer.stop.is_set():
            raise _Stopped

    def _listen(self, device: Device, is_ready: Event) -> None:
        """Start the app afresh, and pass on what the person does on the device itself."""
        if isinstance(device, Recordable):
            for deed in device.deeds(self._viewer.stop, is_ready.set):
                self._heard.put(deed)
        else:
            device.stop()
            device.launch()
            is_ready.set()
            self._viewer.stop.wait()

    def _replay(self) -> None:
        if (job := self._first) is None:
            return
        flow, cells = job.file.flow, next(job.rows()).cells
        player = Player(self._driver, flow, self._secrets)
        player.begin(flow, {name: cells[column] for name, column in job.variable_columns.items()})
        self._is_replaying = True
        with self._paused():
            for index, step in enumerate(flow.steps):
                self._viewer.show_replay(index + 1)
                cell = cells[job.columns[index]] if index in job.columns else None
                played = player.play(step, cell, guarded=False)
                self._show_screen(is_stale=True)
                if played.verdict is Verdict.FAILED:
                    self._viewer.show_replay(index + 1, played.note)
                    break
        self._is_replaying = False

    def _serve(self) -> None:
        with suppress(StepFailed):
            self._driver.look()
        self._show_screen(is_stale=True)
        self._viewer.show_steps(self._app, self._recording.steps)
        while not self._viewer.stop.is_set():
            self._add(self._unread())
            try:
                wish = self._viewer.wishes.get(timeout=_TICK_SECONDS)
            except Empty:
                if time.monotonic() >= self._next_look_at:
                    self._show_screen()
            else:
                self._viewer.answer(self._grant(wish))

    def _grant(self, wish: Wish) -> str:
        try:
            with self._paused():
                self._add(self._unread())
                self._add(self._remote.grant(wish))
        except (StepFailed, DeviceError) as refusal:
            return self._secrets.masker.mask_text(str(refusal))
        finally:
            self._show_screen(is_stale=True)
        return ""

    def _paused(self) -> AbstractContextManager[None]:
        """Keep the device's own recorder from reporting our inputs a second time."""
        device = self._opened
        return device.recording_paused() if isinstance(device, Pausable) else nullcontext()

    def _unread(self) -> Iterator[Deed]:
        while not self._heard.empty():
            yield self._remote.masked(self._heard.get())

    def _add(self, deeds: Iterator[Deed]) -> None:
        for deed in deeds:
            self._recording.add(deed)
            self._viewer.show_steps(self._app, self._recording.steps)

    def _show_screen(self, *, is_stale: bool = False) -> None:
        began = time.monotonic()
        with suppress(DeviceError):  # the next look may succeed, and an input reports the cause
            if self._is_shown and (frame := self._remote.new_frame(is_stale=is_stale)):
                self._viewer.show_frame(frame)
        now = time.monotonic()
        self._next_look_at = now + max(_SHORTEST_REST_SECONDS, _REST_PER_LOOK * (now - began))
