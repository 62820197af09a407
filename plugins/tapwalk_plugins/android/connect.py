"""Opens a phone: chooses it, installs the app if need be, and checks that it can start."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pathlib import Path

from tapwalk.api import Device, DeviceRequest, Scheme, Settings, exclusively, is_app_file
from tapwalk_plugins.android.activities import declared_activities
from tapwalk_plugins.android.adb import AdbServer, Link
from tapwalk_plugins.android.apk import open_apks, read_apk
from tapwalk_plugins.android.device import AndroidDevice
from tapwalk_plugins.android.install import install
from tapwalk_plugins.android.mapping import open_mapping
from tapwalk_plugins.android.packages import find_app
from tapwalk_plugins.android.phones import choose_phone, list_phones
from tapwalk_plugins.android.screening import check_app, check_serial
from tapwalk_plugins.android.server import AutomationServer
from tapwalk_plugins.android.settings import AndroidSettings


@contextmanager
def open_android(request: DeviceRequest) -> Iterator[Device]:
    settings = request.settings[AndroidSettings]
    with ExitStack() as stack:
        mapping = None
        if settings.mapping:
            mapping = stack.enter_context(open_mapping(Path(settings.mapping)))
        package = request.app
        with ExitStack() as unpacked:
            apks, splits = None, []
            if package and is_app_file(package):
                apks = unpacked.enter_context(open_apks(Path(package).expanduser()))
                splits = [read_apk(Path(split)) for split in settings.splits]
                package = apks.package
            link = stack.enter_context(_claimed(settings, request.address))
            if apks:
                install(link, apks, splits, settings.install_timeout_s)
        app = find_app(link, package) if package else None
        device = AndroidDevice(link, app, settings, request.bookmark, mapping)
        stack.enter_context(closing(device))
        if app and not request.is_resumed:
            device.info = replace(device.info, activities=declared_activities(link, app))
        yield device


@contextmanager
def _claimed(settings: AndroidSettings, address: str) -> Iterator[Link]:
    server = AdbServer.of(settings)
    link = Link(server, choose_phone(server, address).serial, settings.call_timeout_s)
    with exclusively(f"{link.serial} on {server}", f"{link.serial} is in use by another tapwalk."):
        AutomationServer(link).require_free()  # the lock does not cover other hosts
        yield link


def _ready_phones(settings: Settings) -> list[str]:
    phones = list_phones(AdbServer.of(settings[AndroidSettings]))
    return [phone.serial for phone in phones if not phone.advice]


def _reconnect(settings: Settings, serial: str) -> None:
    AdbServer.of(settings[AndroidSettings]).reconnect(serial)


ANDROID = Scheme(
    open_android,
    attached=_ready_phones,
    reconnect=_reconnect,
    check_address=check_serial,
    check_app=check_app,
)
