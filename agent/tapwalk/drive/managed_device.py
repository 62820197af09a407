"""Wraps a plugin's device with what every run needs."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from tapwalk.device import protocol
from tapwalk.device.errors import DeviceError
from tapwalk.device.protocol import Device, FailedRequest, Problem, Vitals, WritingRequest
from tapwalk.device.proxy import DeviceProxy
from tapwalk.device.samples import Sample
from tapwalk.drive.extensions import Extensions
from tapwalk.drive.masking import Masker
from tapwalk.drive.oracles.judge import Judge
from tapwalk.drive.oracles.listed_texts import ListedTexts
from tapwalk.drive.overlap import OverlappingDevice
from tapwalk.drive.throttle import Pause, Throttle
from tapwalk.errors import InputError
from tapwalk.settings.loader import Settings
from tapwalk.settings.tables import (
    CareSettings,
    ExploreSettings,
    FindingSettings,
    GuardSettings,
    VisionSettings,
)
from tapwalk.ui.action import Action, Verb
from tapwalk.ui.geometry import Point, Rect
from tapwalk.ui.node import Node
from tapwalk.ui.snapshot import Owner, Snapshot, WindowKind
from tapwalk.vision.blind_spots import blind_spots
from tapwalk.vision.engine import OcrEngine, TextLine
from tapwalk.vision.icon_reader import IconReader
from tapwalk.vision.sighted import SightedDevice
from tapwalk.vision.text_links import TextLinkReader

if TYPE_CHECKING:
    from tapwalk.vision.camera import Camera


_MOST_PROBLEMS_AT_ONCE = 20
_LOG_LINES = 200
_LONGEST_LOG_LINE = 4000


class _WithCompanions(DeviceProxy):
    """Marks the windows of the `--companion` packages as the app's own."""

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
    """A plugin's device with OCR, masking, oracles and pauses added.

    The engine uses no other kind. Its snapshots, screenshots and problems have private text masked,
    so they are fit to store. Call `problems` after each settled look, because it runs the oracles.
    """

    def __init__(
        self,
        device: Device,
        settings: Settings,
        engine: Callable[[], OcrEngine],
        masker: Masker,
        extensions: Extensions,
    ) -> None:
        vision = settings[VisionSettings]
        self._overlap = OverlappingDevice(
            device, lambda tree: vision.explore and bool(blind_spots(tree))
        )
        scoped = _WithCompanions(self._overlap, settings)
        super().__init__(SightedDevice(scoped, vision, engine) if vision.explore else scoped)
        self.overlaps_reads = self._overlap.overlaps
        self.masker = masker
        for secret in device.info.secrets:
            masker.keep_secret(secret, for_good=True)
        self.extensions = extensions
        self.throttle = Throttle(settings[CareSettings], self.vitals)
        self.may_be_running = device.info.app_is_running
        self.selectors: Collection[str] = ()  # each snapshot says what these match
        self.conditions: list[Verb] = []  # those that are in force, oldest first
        is_disposable = device.info.is_disposable and not settings[ExploreSettings].from_here
        is_ours = is_disposable or settings[FindingSettings].clear_data
        self.may_clear = is_ours and isinstance(device, protocol.Clearable)
        """Whether the app's data is the run's own, so that the run may clear it."""
        self._bare: Any = device  # `supports` says which optional methods it has
        self._vision = vision
        self._is_guarded = settings[GuardSettings].enabled
        self._icons = IconReader(device)
        self._text_links = TextLinkReader(device)
        self._engine = engine
        self.judge = Judge(extensions)
        self._listed_texts = ListedTexts(settings, masker)
        self._log: deque[str] = deque(maxlen=_LOG_LINES)
        self._latest = Snapshot(None)
        self._step_toasts: Callable[[], list[str]] = list

    def supports(self, optional: type) -> bool:
        """Return True if the plugin's device has an optional protocol, such as `Opener`."""
        return isinstance(self._bare, optional)

    def note_landed(self, action: Action) -> None:
        """Tell the oracles that the device has taken an input. `inputs` calls this."""
        masked = replace(action, text=self.masker.mask_text(action.text))
        self.judge.note_landed(masked, self._latest)
        self._overlap.expire()

    def expect_last_snapshot(self, *, with_picture: bool) -> None:
        """Note that `problems`, and perhaps `screenshot`, may follow the next snapshot at once."""
        # Private text is painted over by the snapshots on either side of the picture.
        self._overlap.expect_last_snapshot(with_picture=with_picture and not self.masker.has_masked)

    def snapshot(self) -> Snapshot:
        self._latest = self.masker.mask_snapshot(self._device.snapshot())
        if self.selectors and self.is_web and self._latest.in_app:
            selected = {css: frozenset(self.select(css)) for css in self.selectors}
            self._latest = replace(self._latest, selected=selected)
        return self._latest

    def screenshot(self) -> bytes | None:
        """Return a picture with private text painted over, or None if that cannot be done."""
        before, masker = self._latest, self.masker
        picture = self._device.screenshot()
        if not picture or not (masker.has_masked or masker.needs_ocr or _passwords(before)):
            return picture
        from tapwalk.vision.blanking import blanked

        # The screen may have moved on since the last look.
        boxes = [box for shown in (before, self.snapshot()) for box in self._private(shown)]
        try:
            if masker.needs_ocr:
                lines = self._camera.read_picture(picture, before.display)
                boxes += [line.bounds for line in lines if masker.mask_text(line.text) != line.text]
            return blanked(picture, boxes, before.display)
        except InputError:
            return None

    def locate(self, node: Node) -> Rect | None:
        return self._device.locate(self._latest.original(node))

    def click(self, node: Node, point: Point) -> bool:
        return self._device.click(self._latest.original(node), point)

    def set_text(self, node: Node, text: str) -> bool:
        return self._device.set_text(self._latest.original(node), text)

    def press_keys(self, node: Node, text: str) -> bool:
        if not self.supports(protocol.KeyTyping):
            return self.set_text(node, text)
        return bool(self._bare.press_keys(self._latest.original(node), text))

    def offer_file(self, file: Sample | None) -> None:
        if not self.supports(protocol.Uploading):
            raise InputError("this device cannot upload a file")
        self._bare.offer_file(file)

    def has_handed_over_file(self) -> bool:
        return bool(self._bare.has_handed_over_file())

    def type_text(self, text: str) -> bool:
        return self.supports(protocol.Typist) and bool(self._bare.type_text(text))

    def hover(self, point: Point) -> None:
        if not self.supports(protocol.Pointing):
            raise InputError("this device has no pointer to hover with")
        self._bare.hover(point)

    def drag(self, path: Sequence[Point], ms: int) -> None:
        if self.supports(protocol.Pointing):
            self._bare.drag(*path)
        else:
            self._device.gesture(path, ms)

    def select(self, css: str) -> Collection[int]:
        if not self.supports(protocol.Selecting):
            raise InputError("a css target needs a device that shows web pages, such as browser")
        return list(self._bare.select(css))

    def launch(self) -> None:
        self.may_be_running = True
        self._device.launch()

    def open(self, uri: str) -> None:
        if not self.supports(protocol.Opener):
            raise InputError("this device cannot open an address")
        self.may_be_running = True
        self._bare.open(uri)

    def stop(self) -> None:
        self._device.stop()
        self.may_be_running = False

    def clear_data(self) -> None:
        if not self.supports(protocol.Clearable):
            raise InputError("This device cannot clear an app's data.")
        try:
            self._bare.clear_data()
        except InputError:
            self.may_clear = False
            raise
        self.may_be_running = False

    @property
    def disturbances(self) -> Collection[Verb]:
        return self._bare.disturbances if self.supports(protocol.Disturbable) else ()

    @property
    def is_web(self) -> bool:
        return self.supports(protocol.Selecting)

    @property
    def conditions_change_screens(self) -> bool:
        return any(verb.changes_screens for verb in self.conditions)

    def disturb(self, verb: Verb) -> None:
        self._require(verb)
        is_new = verb.is_condition and verb not in self.conditions
        try:
            self.conditions += [verb] if is_new else []  # it may take effect though the call fails
            self._bare.disturb(verb)
        except InputError:
            self.conditions = self.conditions[:-1] if is_new else self.conditions
            raise

    def undo(self, verb: Verb) -> None:
        if verb in self.conditions:
            self._bare.undo(verb)
            self.conditions.remove(verb)

    def tap_in_haste(self, verb: Verb, node: Node, point: Point) -> bool:
        """Send a verb of two inputs. False means that the second came too late."""
        self._require(verb)
        if verb is Verb.DOUBLE_TAP:
            return bool(self._bare.double_tap(self._latest.original(node), point))
        self._bare.tap_and_back(self._latest.original(node), point)
        return True

    def _require(self, verb: Verb) -> None:
        if verb not in self.disturbances:
            raise InputError(f"this device cannot do {verb}")

    def vitals(self) -> Vitals:
        return self._bare.vitals() if self.supports(protocol.Monitored) else Vitals()

    def problems(self) -> list[Problem]:
        """Return what the device and the oracles have found since the last call, masked."""
        problems = list(map(self.judge.with_input, self._device.problems()))
        if problems:  # the app's last lines may have come after an early read
            self._overlap.log.expire()
        log = cache(self._new_log)
        if observation := self.judge.observation(self._latest):
            step = observation(
                conditions=tuple(self.conditions),
                device_problems=problems,
                toasts=cache(self._overlap.toasts.take),
                log=log,
                failed_requests=cache(self._failed_requests),
                picture=cache(self._picture),
                keeps_data=self.info.keeps_data,
            )
            # An oracle may quote a part of a text, in which a secret would not be recognised.
            masked = replace(step, toasts=self._masked(step.toasts), log=self._masked(log))
            self._step_toasts = masked.toasts
            unlisted = (p for p in self.judge.judge(masked) if not self._listed_texts.covers(p))
            found = (*self._listed_texts.check(step), *unlisted)
            judged = {problem.cause: problem for problem in found}
            problems = [*problems, *judged.values()][: len(problems) + _MOST_PROBLEMS_AT_ONCE]
        if not problems:
            return []
        log()  # a finding keeps the app's last lines
        mask, lines = self.masker.excerpt, "\n".join(self._log)
        return [
            replace(
                found,
                error=mask(found.error),
                trace=mask(found.trace),
                odd_input=mask(found.odd_input),
                log=mask(lines),
            )
            for found in problems
        ]

    def latest_toasts(self) -> list[str]:
        """Return the toasts of the step that `problems` was last called for, masked."""
        return self._step_toasts()

    def count_late_toasts(self) -> int:
        """Return how many of the next step's toasts have been shown already."""
        return len(self._overlap.toasts.peek())

    def writes(self) -> list[WritingRequest]:
        made = self._bare.writes() if self.supports(protocol.Writing) else []
        return [replace(each, path=self.masker.mask_text(each.path)) for each in made]

    def with_pictured(self, shown: Snapshot) -> Snapshot:
        """Return the latest snapshot with the icons and the text links that its picture shows."""
        icons = self._icons.on(shown) if self._is_guarded and shown.in_app else {}
        links = self._text_links.on(shown) if shown.in_app and not self.is_web else {}
        if not (icons or links):
            return shown
        unmasked = shown.unmasked and replace(shown.unmasked, icons=icons)
        return replace(shown, icons=icons, text_links=links, unmasked=unmasked)

    def pause_needed(self) -> Pause | None:
        return self.throttle.pause_needed()

    def read_text(self, display: Rect | None, area: Rect, *, ink_only: bool) -> list[TextLine]:
        """Return the lines that OCR is sure of in an area, unmasked. Raises `InputError`."""
        lines = self._camera.read(display, area, ink_only=ink_only)
        return [line for line in lines if line.confidence >= self._vision.confidence]

    def read_picture(self, picture: bytes, display: Rect | None) -> list[TextLine]:
        lines = self._camera.read_picture(picture, display)
        return [line for line in lines if line.confidence >= self._vision.confidence]

    @cached_property
    def _camera(self) -> Camera:
        from tapwalk.vision.camera import Camera  # numpy and Pillow, on first need

        return Camera(self._bare, self._engine)

    def _masked(self, read: Callable[[], Sequence[str]]) -> Callable[[], list[str]]:
        return cache(lambda: list(map(self.masker.excerpt, read())))

    def _failed_requests(self) -> list[FailedRequest]:
        return self._bare.failed_requests() if self.supports(protocol.Requesting) else []

    def _picture(self) -> bytes | None:
        with suppress(DeviceError):
            return self.screenshot()
        return None

    def _new_log(self) -> list[str]:
        self._log.extend(lines := [line[:_LONGEST_LOG_LINE] for line in self._overlap.log.take()])
        return lines

    def _private(self, shown: Snapshot) -> list[Rect]:
        boxes = [node.bounds for node in shown.masked_nodes] + _passwords(shown)
        front = shown.front
        if self.masker.has_masked and front and shown.display and front.kind is not WindowKind.PAGE:
            # The page behind a dialog is in the picture, but not in the tree.
            boxes += shown.display.without(front.root.bounds)
        return boxes


def _passwords(shown: Snapshot) -> list[Rect]:
    """Return the bounds of filled password fields, as a phone shows the last character typed."""
    return [n.bounds for n in shown.nodes if n.password and n.content]
