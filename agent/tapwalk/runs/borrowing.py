"""Lets a run use a device that its caller has opened, and hands that back fit for the next run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace

from tapwalk.device.errors import DeviceError
from tapwalk.device.protocol import Device, DeviceRequest
from tapwalk.drive.managed_device import ManagedDevice
from tapwalk.drive.masking import Masker
from tapwalk.errors import InputError
from tapwalk.flows.secrets import Secrets
from tapwalk.runs import registry
from tapwalk.settings.loader import Settings
from tapwalk.settings.tables import PrivacySettings


def address_of(device: str | Device) -> str:
    return device if isinstance(device, str) else device.info.address


def open_or_borrow(device: str | Device, request: DeviceRequest) -> AbstractContextManager[Device]:
    return registry.open_device(request) if isinstance(device, str) else _borrowed(device)


def check_app(device: str | Device, app: str | None) -> None:
    if app and not isinstance(device, str) and app.rstrip("/") != device.info.app.rstrip("/"):
        raise InputError(f"The device was opened for {device.info.app or 'no app'}, not for {app}.")


def secrets_for(devices: Sequence[str | Device], settings: Settings) -> Secrets:
    """Return a run's secrets. A borrowed device is told of each, as it may go on showing one."""
    secrets = Secrets(settings)
    if borrowed := [device for device in devices if not isinstance(device, str)]:
        secrets.masker = _TellingMasker(settings[PrivacySettings], borrowed)
    return secrets


def end_conditions(device: ManagedDevice) -> None:
    """Undo what a flow has left in force, as closing the device would."""
    with suppress(DeviceError):
        for verb in reversed(list(device.conditions)):
            device.undo(verb)


@contextmanager
def _borrowed(device: Device) -> Iterator[Device]:
    """Since it was opened, its app may have been started, and given data that its owner needs."""
    opened = device.info
    is_running = opened.app_is_running or device.snapshot().in_app
    device.info = replace(opened, app_is_running=is_running, is_disposable=False)
    try:
        yield device
    finally:
        device.info = replace(opened, app_is_running=True, secrets=device.info.secrets)


class _TellingMasker(Masker):
    """Adds each secret to the `info` of some devices, from which later runs learn to mask it."""

    def __init__(self, privacy: PrivacySettings, devices: Sequence[Device]) -> None:
        super().__init__(privacy)
        self._devices = devices

    def keep_secret(self, secret: str, *, for_good: bool = False) -> None:
        super().keep_secret(secret, for_good=for_good)
        for device in self._devices:
            if secret not in device.info.secrets:
                device.info = replace(device.info, secrets=(*device.info.secrets, secret))
