"""A base class for devices that wrap another device."""

from __future__ import annotations

from collections.abc import Sequence

from tapwalk.device.protocol import Device, Problem
from tapwalk.ui.geometry import Point, Rect
from tapwalk.ui.node import Node
from tapwalk.ui.snapshot import Snapshot


class DeviceProxy:
    """Forwards every call to another device. A subclass overrides the calls that it changes."""

    def __init__(self, device: Device) -> None:
        self.info = device.info
        self._device = device

    def snapshot(self) -> Snapshot:
        return self._device.snapshot()

    def screenshot(self) -> bytes | None:
        return self._device.screenshot()

    def locate(self, node: Node) -> Rect | None:
        return self._device.locate(node)

    def click(self, node: Node, point: Point) -> bool:
        return self._device.click(node, point)

    def gesture(self, path: Sequence[Point], ms: int) -> None:
        self._device.gesture(path, ms)

    def set_text(self, node: Node, text: str) -> bool:
        return self._device.set_text(node, text)

    def key(self, name: str) -> None:
        self._device.key(name)

    def launch(self) -> None:
        self._device.launch()

    def stop(self) -> None:
        self._device.stop()

    def problems(self) -> list[Problem]:
        return self._device.problems()

    def bookmark(self) -> str:
        return self._device.bookmark()

    def close(self) -> None:
        self._device.close()
