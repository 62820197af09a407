"""Reads the text on a device's screen, in the coordinates that the device takes touches in."""

from __future__ import annotations

from collections.abc import Callable

from PIL.Image import Image

from tapwalk.device.protocol import Device
from tapwalk.ui.geometry import Rect
from tapwalk.vision.engine import OcrEngine, TextLine
from tapwalk.vision.ink import InkOnly
from tapwalk.vision.picture import BadPicture
from tapwalk.vision.reader import Frame, FrameReader

_CAPTURES = 3


class Camera:
    """Takes screenshots of one device and reads them, retrying a capture that is damaged."""

    def __init__(self, device: Device, engine: Callable[[], OcrEngine]) -> None:
        self._device = device
        self._reader = FrameReader(engine)
        self._ink_reader = FrameReader(lambda: InkOnly(engine()))

    def read(
        self, display: Rect | None, area: Rect | None = None, *, ink_only: bool = False
    ) -> list[TextLine]:
        """Return all the text on the display, or in an area of it. Raises `BadPicture`."""

        def in_image(image: Image) -> Rect:
            return area.scaled(1 / scale_of(image, display)) if area else Rect(0, 0, *image.size)

        reader = self._ink_reader if ink_only else self._reader
        return _on_display(self._capture(reader, in_image), display)

    def read_picture(self, picture: bytes, display: Rect | None) -> list[TextLine]:
        """Return all the text in a screenshot that has already been taken."""
        return _on_display(self._reader.read(picture), display)

    def _capture(self, reader: FrameReader, area: Callable[[Image], Rect]) -> Frame:
        for _ in range(_CAPTURES - 1):
            try:
                return reader.read(self._device.screenshot(), area)
            except BadPicture:
                continue
        return reader.read(self._device.screenshot(), area)


def _on_display(frame: Frame, display: Rect | None) -> list[TextLine]:
    scale = scale_of(frame.image, display)
    return frame.lines if scale == 1 else [line.scaled(scale) for line in frame.lines]


def scale_of(image: Image, display: Rect | None) -> float:
    """Return the display pixels for each pixel of a screenshot, which a device may have shrunk."""
    if display is None or not display.area:
        return 1
    across, down = display.width / image.width, display.height / image.height
    return across if abs(across - down) < 0.02 * across else 1
