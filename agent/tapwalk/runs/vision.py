"""Opens a device for a program that operates it by sight."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from tapwalk.device.protocol import Device, DeviceRequest
from tapwalk.runs import registry
from tapwalk.settings.loader import Settings
from tapwalk.vision.by_sight import Vision


def vision_of(device: Device, settings: Settings | None = None) -> Vision:
    """Return a `Vision` for a device that is already open."""
    return Vision(device, settings or registry.default_settings(), registry.ocr_engine)


@contextmanager
def open_vision(
    app: str | None = None, *, device: str = "", settings: Settings | None = None
) -> Iterator[Vision]:
    """Open a device, bring the app to the front if there is one, and start the vision engine."""
    settings = settings or registry.default_settings()
    with registry.open_device(DeviceRequest(device, app, settings)) as opened:
        if opened.info.app:
            opened.launch()
        with vision_of(opened, settings) as vision:
            yield vision
