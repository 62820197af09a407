"""Opens a phone: chooses it, installs the app if need be, and checks that it can start."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from tapwalk.api import Device, DeviceRequest, Scheme, Settings, exclusively
from tapwalk_plugins.android.adb import AdbServer, Link
from tapwalk_plugins.android.apk import install, package_of
from tapwalk_plugins.android.device import AndroidDevice
from tapwalk_plugins.android.packages import find_app
from tapwalk_plugins.android.phones import choose_phone, list_phones
from tapwalk_plugins.android.server import AutomationServer
from tapwalk_plugins.android.settings import AndroidSettings


@contextmanager
def open_android(request: DeviceRequest) -> Iterator[Device]:
    settings = request.settings[AndroidSettings]
    package = request.app
    apk = Path(package) if package and package.lower().endswith(".apk") else None
    if apk:
        package = package_of(apk)
    server = AdbServer.of(settings)
    link = Link(server, choose_phone(server, request.address).serial, settings.call_timeout_s)
    with exclusively(f"{link.serial} on {server}", f"{link.serial} is in use by another tapwalk."):
        AutomationServer(link).require_free()  # the lock knows nothing of other hosts
        if apk:
            install(link, apk, settings.install_timeout_s)
        app = find_app(link, package) if package else None
        with closing(AndroidDevice(link, app, settings, request.bookmark)) as device:
            yield device


def _ready_phones(settings: Settings) -> list[str]:
    phones = list_phones(AdbServer.of(settings[AndroidSettings]))
    return [phone.serial for phone in phones if not phone.advice]


ANDROID = Scheme(open_android, attached=_ready_phones)
