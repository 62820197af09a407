"""A device as the engine holds it: seeing by OCR too, and showing nothing private."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from tapwalk.device.protocol import Clearable, Device, Opener, Problem, Selecting, Typist
from tapwalk.device.proxy import DeviceProxy
from tapwalk.drive.extensions import Extensions
from tapwalk.drive.masking import Masker
from tapwalk.drive.oracles.listed_texts import ListedTexts
from tapwalk.drive.throttle import Pause, Throttle
from tapwalk.errors import InputError
from tapwalk.settings.loader import Settings
from tapwalk.settings.tables import CareSettings, ExploreSettings, FindingSettings, VisionSettings
from tapwalk.ui.geometry import Point, Rect
from tapwalk.ui.node import Node
from tapwalk.ui.snapshot import Owner, Snapshot, WindowKind
from tapwalk.vision.engine import OcrEngine, TextLine
from tapwalk.vision.sighted import SightedDevice

if TYPE_CHECKING:
    from tapwalk.vision.camera import Camera


class _WithCompanions(DeviceProxy):
    """The windows of the packages that may be operated count as the app's own."""

    def __init__(self, device: Device, settings: Settings) -> None:
        super().__init__(device)
        self._companions = settings[ExploreSettings].companions

    def snapshot(self) -> Snapshot:
        shown = self._device.snapshot()
        front = shown.front
        if front and front.owner is Owner.FOREIGN and front.package in self._companions:
            return replace(shown, front=replace(front, owner=Owner.APP))
        return shown


class ManagedDevice(DeviceProxy):
    def __init__(
        self,
        device: Device,
        settings: Settings,
        engine: Callable[[], OcrEngine],
        masker: Masker,
        extensions: Extensions,
    ) -> None:
        vision, scoped = settings[VisionSettings], _WithCompanions(device, settings)
        super().__init__(SightedDevice(scoped, vision, engine) if vision.explore else scoped)
        self.masker = masker
        self.extensions = extensions
        self.throttle = Throttle(settings[CareSettings], device)
        self._listed_texts = ListedTexts(settings[FindingSettings], device, masker)
        self.may_be_running = device.info.app_is_running
        self._bare = device
        self._vision = vision
        self._engine = engine
        self._latest = Snapshot(None)

    def snapshot(self) -> Snapshot:
        self._latest = self.masker.mask_snapshot(self._device.snapshot())
        return self._latest

    def screenshot(self) -> bytes | None:
        """A picture that is fit to be stored. One that cannot be made so is withheld."""
        before = self._latest
        picture = self._device.screenshot()
        if not picture or not (
            self.masker.has_masked or self.masker.needs_ocr or _passwords(before)
        ):
            return picture
        from tapwalk.vision.blanking import blanked

        # The screen may have moved on since the last look.
        boxes = [box for shown in (before, self.snapshot()) for box in self._private(shown)]
        try:
            if self.masker.needs_ocr:
                lines = self._camera.read_picture(picture, before.display)
                boxes += [
                    line.bounds for line in lines if self.masker.mask_text(line.text) != line.text
                ]
            return blanked(picture, boxes, before.display)
        except InputError:
            return None

    def locate(self, node: Node) -> Rect | None:
        return self._device.locate(self._latest.original(node))

    def click(self, node: Node, point: Point) -> bool:
        return self._device.click(self._latest.original(node), point)

    def set_text(self, node: Node, text: str) -> bool:
        return self._device.set_text(self._latest.original(node), text)

    def type_text(self, text: str) -> bool:
        return isinstance(self._bare, Typist) and self._bare.type_text(text)

    def select(self, css: str) -> Collection[int]:
        if not isinstance(self._bare, Selecting):
            raise InputError("a css target needs a device that shows web pages, such as browser")
        return self._bare.select(css)

    def launch(self) -> None:
        self.may_be_running = True
        self._device.launch()

    def open(self, uri: str) -> None:
        if not isinstance(self._bare, Opener):
            raise InputError("this device cannot open an address")
        self.may_be_running = True
        self._bare.open(uri)

    def stop(self) -> None:
        self._device.stop()
        self.may_be_running = False

    def clear_data(self) -> None:
        if not isinstance(self._bare, Clearable):
            raise InputError("This device cannot clear an app's data.")
        self._bare.clear_data()
        self.may_be_running = False

    def problems(self) -> list[Problem]:
        problems = self._device.problems()
        problems += self._listed_texts.problems(self._latest, reads_log=bool(problems))
        mask, log = self.masker.mask_text, self._listed_texts.recent_log if problems else ""
        return [
            replace(found, error=mask(found.error), trace=mask(found.trace), log=mask(log))
            for found in problems
        ]

    def pause_needed(self) -> Pause | None:
        return self.throttle.pause_needed()

    def read_text(self, display: Rect | None, area: Rect, *, ink_only: bool) -> list[TextLine]:
        """What OCR is sure enough of in an area, unmasked. Raises `InputError`."""
        lines = self._camera.read(display, area, ink_only=ink_only)
        return [line for line in lines if line.confidence >= self._vision.confidence]

    def read_picture(self, picture: bytes, display: Rect | None) -> list[TextLine]:
        lines = self._camera.read_picture(picture, display)
        return [line for line in lines if line.confidence >= self._vision.confidence]

    @cached_property
    def _camera(self) -> Camera:
        from tapwalk.vision.camera import Camera  # numpy and Pillow, on first need

        return Camera(self._bare, self._engine)

    def _private(self, shown: Snapshot) -> list[Rect]:
        boxes = [node.bounds for node in shown.masked_nodes] + _passwords(shown)
        front = shown.front
        if self.masker.has_masked and front and shown.display and front.kind is not WindowKind.PAGE:
            # The page behind a dialog is in the picture, but not in the tree.
            boxes += shown.display.without(front.root.bounds)
        return boxes


def _passwords(shown: Snapshot) -> list[Rect]:
    """A phone shows the last character typed."""
    return [n.bounds for n in shown.nodes if n.password and n.content]
