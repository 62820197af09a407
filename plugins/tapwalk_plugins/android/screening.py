"""Refuses an address that no phone can have, and an app that no phone can run."""

from __future__ import annotations

import re

from tapwalk.api import DeviceRequest, InputError, TapwalkError, is_app_file
from tapwalk_plugins.android.adb import AdbServer, Link
from tapwalk_plugins.android.packages import find_app
from tapwalk_plugins.android.phones import choose_phone
from tapwalk_plugins.android.settings import AndroidSettings

_PACKAGE = re.compile(r"[A-Za-z]\w*(\.\w+)*", re.ASCII)
_MAIN_DOMAINS = ("com", "org", "net", "edu", "gov", "localhost")
_FOR_A_SITE = "For a site, begin the address with http:// or https://."


def check_serial(serial: str) -> None:
    if "/" in serial or (":" in serial and not serial.rpartition(":")[2].isdigit()):
        raise InputError(f"{serial} is not a phone's serial.")


def check_app(request: DeviceRequest) -> None:
    app = request.app
    if not app or is_app_file(app):
        return
    if "://" in app:
        raise InputError(
            f"A phone takes a package or an APK, and {app} is a URL. "
            "A URL that begins with http:// or https:// goes with the device browser."
        )
    if not _PACKAGE.fullmatch(app):
        raise InputError(f"{app} is not a package, an APK or a URL. {_FOR_A_SITE}")
    if _reads_as_host(app) and not _is_installed(app, request):
        raise InputError(f"No attached phone has a package {app}. {_FOR_A_SITE}")


def _reads_as_host(name: str) -> bool:
    """A host ends with a top-level domain, and most packages begin with one."""

    def likelihood(label: str) -> int:
        return 2 if label in _MAIN_DOMAINS else len(label) == 2

    labels = name.lower().split(".")
    return labels[0] in ("www", "localhost") or likelihood(labels[-1]) > likelihood(labels[0])


def _is_installed(package: str, request: DeviceRequest) -> bool:
    settings = request.settings[AndroidSettings]
    server = AdbServer.of(settings)
    try:
        serial = choose_phone(server, request.address).serial
        find_app(Link(server, serial, settings.call_timeout_s), package)
    except TapwalkError:
        return False
    return True
