"""Operates a device by the text on its screen."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable
from types import TracebackType
from typing import Self

from tapwalk.device.clock import Clock
from tapwalk.device.protocol import Device, Typist
from tapwalk.errors import InputError
from tapwalk.settings.loader import Settings
from tapwalk.settings.tables import VisionSettings
from tapwalk.ui.geometry import Point, Rect
from tapwalk.ui.node import Node, Role
from tapwalk.ui.text import without_numbers
from tapwalk.ui.touch import Surface
from tapwalk.vision import matching
from tapwalk.vision.camera import Camera
from tapwalk.vision.engine import OcrEngine, TextLine
from tapwalk.vision.matching import Match
from tapwalk.vision.polling import ClickResult, keep_clicking
from tapwalk.vision.reader import FrameReader
from tapwalk.vision.sighted import SightedDevice

log = logging.getLogger(__name__)

Terms = str | Iterable[str]

_TAP_MS = 50
_SWIPE_MS = 400
_FOCUS_SECONDS = 0.1
_SETTLE_SECONDS = 0.5


class Vision:
    """Reads a device's screen by OCR, and taps and types by what it reads.

    Get one from `open_vision` or `vision_of`. The guard does not apply here. A capture that fails
    raises `InputError`, and is never taken for a screen with no text.
    """

    def __init__(
        self,
        device: Device,
        settings: Settings,
        load_engine: Callable[[Settings], OcrEngine],
        clock: Clock | None = None,
    ) -> None:
        self._device = device
        self._settings = settings
        self._load_engine = load_engine
        self._clock = clock or Clock()
        self._camera: Camera | None = None

    def start(self) -> None:
        """Load the OCR engine now. Without this it is loaded by the first call that reads."""
        self._engine()
        log.info("The vision engine is ready")

    def end(self) -> None:
        """Forget the last frame. It is safe to call at any time."""
        self._camera = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        self.end()

    @property
    def config(self) -> VisionSettings:
        return self._settings[VisionSettings]

    def configure(self, **changes: object) -> None:
        """Change any of the `[vision]` settings, and keep the rest."""
        self._settings = self._settings.updated({"vision": changes}, "configure")
        self._camera = None

    def capture(self) -> bytes:
        if picture := self._device.screenshot():
            return picture
        raise InputError("The device gave no screenshot, as it does for a secure window.")

    def recognize(self, image: bytes | None = None) -> list[TextLine]:
        """Return the lines that are read with enough confidence, in an image or on the screen."""
        if image is not None:
            lines = FrameReader(self._engine).read(image).lines
        else:
            self._camera = self._camera or Camera(self._device, self._engine)
            lines = self._camera.read(self._device.snapshot().display)
        return [line for line in lines if line.confidence >= self.config.confidence]

    def find_text(self, terms: Terms) -> Match | None:
        """Return the best match for any term: a whole label, whole words, or part of a word."""
        return matching.find(self.recognize(), _listed(terms))

    def find_all_text(self, term: str) -> list[Match]:
        """Return every match for a term, best first."""
        return matching.find_all(self.recognize(), term)

    def read_region(self, region: Rect) -> str:
        """Return the words whose centres lie in the region, with a line break between lines."""
        inside = (
            " ".join(word.text for word in line.words if region.contains(word.bounds.center))
            for line in self.recognize()
        )
        return "\n".join(filter(None, inside))

    def element_at(self, x: int, y: int) -> Node | None:
        """Return the control at a point, by the tree or by OCR, or else the innermost node."""
        snapshot = SightedDevice(self._device, self.config, self._engine).snapshot()
        under = [node for node in snapshot.nodes if node.bounds.contains(Point(x, y))]
        return Surface(snapshot).control_at(Point(x, y)) or next(reversed(under), None)

    def click_at(self, x: int, y: int) -> bool:
        """Tap a point. Return False if it lies outside the display."""
        display = self._device.snapshot().display
        if display is not None and not display.contains(Point(x, y)):
            return False
        self._device.gesture([Point(x, y)], _TAP_MS)
        return True

    def click_text(self, terms: Terms) -> bool:
        """Tap the best match for any term. Return False if there is none."""
        match = self.find_text(terms)
        if match:
            self._device.gesture([match.point], _TAP_MS)
        return match is not None

    def type_text(self, text: str) -> bool:
        """Add text to whatever has the focus."""
        field = self._focused_field()
        if field and not field.password:
            held = field.content
            return self._device.set_text(field, held + text)
        return isinstance(self._device, Typist) and self._device.type_text(text)

    def click_and_type(self, x: int, y: int, text: str) -> bool:
        """Focus what is at the point, and replace what it holds."""
        if not self.click_at(x, y):
            return False
        self._clock.sleep(_FOCUS_SECONDS)
        if field := self._focused_field():
            return self._device.set_text(field, text)
        self.send_keys(["Control+a", "Delete"])
        return self.type_text(text)

    def send_keys(self, keys: Iterable[str]) -> None:
        """Press keys such as `Enter`, `Tab`, `ArrowDown` and `Control+a`."""
        for key in _listed(keys):
            self._device.key(key.lower())

    def choose_from_dropdown(self, trigger: str, option: str, wait_ms: int = 500) -> bool:
        """Tap `trigger`, wait, and tap `option`. Return False if either is not found."""
        if not self.click_text(trigger):
            log.info("The dropdown %r was not found", trigger)
            return False
        self._clock.sleep(wait_ms / 1000)
        is_chosen = self.click_text(option)
        log.info("The option %r was %s", option, "chosen" if is_chosen else "not found")
        return is_chosen

    def scroll(self, *, down: bool = True) -> None:
        """Swipe through about half of the front window."""
        snapshot = self._device.snapshot()
        area = snapshot.front.root.bounds if snapshot.front else snapshot.display
        if area is not None:
            path = [area.at(0.5, 0.7), area.at(0.5, 0.25)]
            self._device.gesture(path if down else path[::-1], _SWIPE_MS)

    def scroll_to_find(self, terms: Terms) -> Match | None:
        """Look, and scroll down and look again up to `scroll_retries` times."""
        terms = _listed(terms)
        for _ in range(self.config.scroll_retries):
            if match := self.find_text(terms):
                return match
            self.scroll()
            self._clock.sleep(_SETTLE_SECONDS)
        return self.find_text(terms)

    def wait_and_click(
        self,
        terms: Terms,
        timeout_seconds: float,
        on_click: Callable[[str, int], object] = lambda text, count: None,
        max_clicks: int = 100,
    ) -> ClickResult:
        """Click any of these whole labels as they appear, until none has for `timeout_seconds`.

        It also stops after `max_clicks`, and when three clicks in a row have changed nothing.
        """
        terms = _listed(terms)

        def scan() -> tuple[object, Match | None]:
            lines = self.recognize()
            showing = [without_numbers(line.text) for line in lines]
            return showing, matching.find(lines, terms, whole=True)

        def click(match: Match, count: int) -> bool:
            self._device.gesture([match.point], _TAP_MS)
            log.info("Clicked %r", match.text)
            on_click(match.text, count)
            return True

        return keep_clicking(
            scan,
            click,
            now=self._clock.now,
            sleep=self._clock.sleep,
            timeout=timeout_seconds,
            interval=self.config.poll_interval_ms / 1000,
            max_clicks=max_clicks,
        )

    def _engine(self) -> OcrEngine:
        return self._load_engine(self._settings)

    def _focused_field(self) -> Node | None:
        nodes = self._device.snapshot().nodes
        return next((node for node in nodes if node.role is Role.FIELD and node.focused), None)


def _listed(terms: Terms) -> list[str]:
    return [terms] if isinstance(terms, str) else list(terms)
