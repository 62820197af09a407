"""Opens a phone: chooses it, installs the app if need be, and checks that it can start."""

from __future__ import annotations

from contextlib import AbstractContextManager, closing
from pathlib import Path

from tapwalk.api import Device, DeviceRequest
from tapwalk_plugins.android.adb import AdbServer, Link
from tapwalk_plugins.android.apk import install, package_of
from tapwalk_plugins.android.device import AndroidDevice
from tapwalk_plugins.android.packages import find_app
from tapwalk_plugins.android.phones import choose_phone
from tapwalk_plugins.android.settings import AndroidSettings


def open_android(request: DeviceRequest) -> AbstractContextManager[Device]:
    settings = request.settings[AndroidSettings]
    package = request.app
    apk = Path(package) if package and package.lower().endswith(".apk") else None
    if apk:
        package = package_of(apk)
    server = AdbServer.of(settings)
    link = Link(server, choose_phone(server, request.address).serial, settings.call_timeout_s)
    if apk:
        install(link, apk, settings.install_timeout_s)
    return closing(AndroidDevice(link, find_app(link, package) if package else None, settings))
