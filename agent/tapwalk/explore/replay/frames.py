"""Takes a picture before each step of a replay, so that the report can show a finding's steps."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from tapwalk.device.errors import DeviceError
from tapwalk.flows.driver import FlowDriver
from tapwalk.store.folder import RunFolder
from tapwalk.store.records import Finding, Frame
from tapwalk.ui.node import Node
from tapwalk.ui.snapshot import Snapshot, WindowKind
from tapwalk.ui.text import digest

_MOST_PICTURES = 200  # of one finding, held while its flow is being shortened


class Frames:
    """The pictures of the current replay. A screen that looks as it did before costs no new one."""

    def __init__(self, driver: FlowDriver, folder: RunFolder, *, is_on: bool) -> None:
        self._driver = driver
        self._folder = folder
        self._is_on = is_on
        self._pictures: dict[str, bytes | None] = {}
        self._frames: list[Frame] = []
        self._pictured: Snapshot | None = None  # until the step's first input

    def begin_finding(self) -> None:
        self._pictures.clear()

    def begin_replay(self) -> None:
        self._frames, self._pictured = [], None

    def take(self, *, is_wanted: bool = True) -> None:
        """Add a frame of the screen as it was last seen."""
        shown, self._pictured = self._driver.last_seen, None
        name = self._name_of(shown) if self._is_on and is_wanted and shown else ""
        self._frames.append(Frame(shot=name, display=tuple((shown and shown.display) or ())))
        self._pictured = shown

    def mark(self, node: Node | None) -> None:
        """Outline the control of an input, if the screen is still the one in the last frame."""
        now = self._driver.last_seen
        if node and now and self._pictured and now.pose == self._pictured.pose:
            self._frames[-1] = self._frames[-1]._replace(box=tuple(node.bounds))
        self._pictured = None

    def kept_for(self, finding: Finding) -> Finding:
        """Save the replay's pictures. A step that has none keeps the map's picture."""
        frames = list(finding.frames)
        for place, frame in enumerate(self._frames):
            if picture := self._pictures.get(frame.shot):
                self._folder.write(self._folder.picture_of(frame.shot), picture)
                screen, key, *_ = frames[place] if frames[place:] else Frame()
                frames[place : place + 1] = [frame._replace(screen=screen, key=key)]
        return replace(finding, frames=tuple(frames))

    def _name_of(self, shown: Snapshot) -> str:
        if shown.front is None or shown.front.kind is WindowKind.HOME:
            return ""
        name = "step-" + digest(shown.pose, [(n.wording, n.text, n.checked) for n in shown.nodes])
        if name not in self._pictures and len(self._pictures) < _MOST_PICTURES:
            with suppress(DeviceError):
                self._pictures[name] = self._driver.device.screenshot()
        return name
