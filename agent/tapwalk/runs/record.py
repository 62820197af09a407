"""Records what a person does on a device, and keeps the flow's file up to date."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Event

from tapwalk.device.protocol import Device, DeviceRequest, Recordable
from tapwalk.errors import InputError
from tapwalk.flows.file import flow_text
from tapwalk.flows.format import Step
from tapwalk.flows.recorder import Recording
from tapwalk.runs import registry
from tapwalk.runs.lifecycle import manage_device
from tapwalk.settings.loader import Settings
from tapwalk.store.files import replace_file


def app_of(device: Device) -> str:
    if not device.info.app:
        raise InputError("Name the app: `tapwalk record PACKAGE` or `tapwalk record URL`.")
    return device.info.app


def _record_steps(
    app: str | None,
    device: str,
    settings: Settings,
    stop: Event,
    on_change: Callable[[str, Sequence[Step]], object],
) -> None:
    """Record until `stop` is set. `on_change` gets the app and all the steps after each deed."""
    request = DeviceRequest(device, app, settings, is_attended=True)
    with registry.open_device(request) as opened:
        if not isinstance(opened, Recordable):
            raise InputError(f"The device {opened.info.address} cannot record what a person does.")
        app = app_of(opened)
        recording = Recording(manage_device(opened, settings).read_picture)
        for deed in opened.deeds(stop, lambda: on_change(app, recording.steps)):
            recording.add(deed)
            on_change(app, recording.steps)


def record(
    flow: Path | str,
    app: str | None = None,
    *,
    device: str = "",
    settings: Settings | None = None,
    stop: Event | None = None,
    on_step: Callable[[Sequence[Step]], object] = lambda steps: None,
) -> None:
    """Record into a file until `stop` is set, or the browser is closed."""
    path = Path(flow)

    def save(app: str, steps: Sequence[Step]) -> None:
        try:
            replace_file(path, flow_text({"app": app, "loop_start": 1}, steps).encode())
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}") from error
        on_step(steps)

    _record_steps(app, device, settings or registry.default_settings(), stop or Event(), save)
