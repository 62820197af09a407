"""A device whose snapshots include the text that only its pixels show."""

from __future__ import annotations

import logging
from collections.abc import Callable

from tapwalk.device.errors import DeviceError
from tapwalk.device.protocol import Device
from tapwalk.device.proxy import DeviceProxy
from tapwalk.errors import InputError
from tapwalk.settings.tables import VisionSettings
from tapwalk.ui.geometry import Point, Rect
from tapwalk.ui.node import Node, Role
from tapwalk.ui.snapshot import Snapshot
from tapwalk.ui.text import squashed, without_numbers
from tapwalk.vision.blind_spots import blind_spots, with_failure, with_texts
from tapwalk.vision.engine import OcrEngine, TextLine

log = logging.getLogger(__name__)

_TAP_MS = 50
_MOST_FAILED_CALLS = 3
_SURE_OF_A_SIGN = 90  # icons are often misread as signs


class SightedDevice(DeviceProxy):
    """Adds the text that OCR reads in blind spots to each snapshot.

    Where the tree is complete, it takes no screenshot and loads no OCR engine.
    """

    def __init__(
        self, device: Device, settings: VisionSettings, engine: Callable[[], OcrEngine]
    ) -> None:
        super().__init__(device)
        self._confidence = settings.confidence
        self._engine = engine
        self._read: Callable[[Rect | None, Rect], list[TextLine]] | None = None
        self._blind_pose = ""
        self._failed_calls = 0
        self._reported: set[str] = set()

    def snapshot(self) -> Snapshot:
        tree = self._device.snapshot()
        if tree.pose != self._blind_pose and blind_spots(tree):
            # A page that is still being filled has empty frames too, but not for long.
            self._blind_pose, tree = tree.pose, self._device.snapshot()
        spots = blind_spots(tree)
        if not spots:
            return tree
        try:
            lines = self._lines(tree, Rect.around(spot.bounds for spot in spots))
        except (InputError, DeviceError) as error:
            self._failed_calls += isinstance(error, DeviceError)
            if isinstance(error, DeviceError) and self._failed_calls < _MOST_FAILED_CALLS:
                raise  # perhaps an outage, which is waited out
            if str(error) not in self._reported:
                self._reported.add(str(error))
                log.warning("Going on from the tree, as part of a screen cannot be read: %s", error)
            return with_failure(tree, spots, str(error))
        self._failed_calls = 0
        return with_texts(tree, {spot: _texts_in(spot, lines, tree) for spot in spots})

    def _lines(self, tree: Snapshot, area: Rect) -> list[TextLine]:
        if self._read is None:
            from tapwalk.vision.camera import Camera  # numpy and Pillow, on first need

            self._read = Camera(self._device, self._engine).read
        # The status bar lies over a full-screen canvas, and its clock would keep the reader busy.
        free = area.largest_free_part(window.root.bounds for window in tree.overlays) or area
        return [
            line for line in self._read(tree.display, free) if line.confidence >= self._confidence
        ]

    def locate(self, node: Node) -> Rect | None:
        if node.role is not Role.SEEN:
            return self._device.locate(node)
        seen = (other for other in self.snapshot().nodes if other.role is Role.SEEN)
        alike = [n.bounds for n in seen if without_numbers(n.text) == without_numbers(node.text)]
        # Boxes wobble by a few pixels when something near them moves.
        is_in_place = any(bounds.contains(node.bounds.center) for bounds in alike)
        return node.bounds if is_in_place else next(iter(alike), None)

    def click(self, node: Node, point: Point) -> bool:
        if node.role is not Role.SEEN:
            return self._device.click(node, point)
        self._device.gesture([point], _TAP_MS)
        return True


def _texts_in(spot: Node, lines: list[TextLine], tree: Snapshot) -> list[TextLine]:
    """Return a spot's lines, except those the tree has, such as a native button over a canvas."""
    known = [
        node.bounds
        for node in tree.nodes
        if (node.text or node.takes_touch) and not (node.is_within(spot) or spot.is_within(node))
    ]
    return [
        line
        for line in lines
        if (squashed(line.text) or line.confidence >= _SURE_OF_A_SIGN)
        and spot.bounds.contains(line.bounds.center)
        and not any(bounds.contains(line.bounds.center) for bounds in known)
    ]
