"""Opening a device only to look at its screen, for `inspect` and `ocr`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from tapwalk import api
from tapwalk.drive.settle import Settler


@contextmanager
def showing(address: str, settings: api.Settings) -> Iterator[api.Device]:
    """The device, once its screen is at rest."""
    with api.open_device(api.DeviceRequest(address, None, settings)) as device:
        if device.info.app and not device.info.app_is_running:
            device.launch()  # the device brought its own app, which is what is meant
        Settler(device, settings).look()
        yield device
