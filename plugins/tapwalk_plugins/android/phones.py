"""Lists the phones that an adb server knows, and chooses one."""

from __future__ import annotations

import subprocess
from dataclasses import dataclass
from typing import Any

import adbutils

from tapwalk.api import DeviceError, InputError
from tapwalk_plugins.android.adb import AdbServer

_TIMEOUT = 30
_ADVICE = {
    "unauthorized": 'Unlock the phone and accept "Allow USB debugging?". If it does not ask, '
    "revoke the USB debugging authorisations in Developer options and plug it in again.",
    "offline": "Plug it in again or run `adb reconnect offline`. An emulator may still be booting.",
    "no permissions": "Add a udev rule for the phone and join the plugdev group, then plug it in.",
}


@dataclass(frozen=True)
class Phone:
    """A device as the adb server lists it."""

    serial: str
    state: str
    model: str

    @property
    def advice(self) -> str | None:
        """What the user must do before this phone can be used, or None if it is ready."""
        if self.state == "device":
            return None
        return _ADVICE.get(self.state, "Start Android on it, with USB debugging on.")


def adb_client(server: AdbServer) -> Any:
    """Return an adbutils client that never starts an adb server other than the one it is given."""
    client = adbutils.AdbClient(server.host, server.port, socket_timeout=_TIMEOUT)
    connect = client.make_connection

    def make_connection(timeout: float | None = None) -> Any:
        if not server.may_start:
            server.connect(_TIMEOUT).close()
        return connect(timeout and min(timeout, _TIMEOUT))

    client.make_connection = make_connection
    return client


def list_phones(server: AdbServer) -> list[Phone]:
    try:
        listed = adb_client(server).list(extended=True)
    except (adbutils.AdbError, OSError, subprocess.SubprocessError) as error:
        raise DeviceError(f"Cannot reach {server}: {error}") from error
    return [
        # adbutils splits the state "no permissions" at its space.
        Phone(p.serial, "no permissions" if p.state == "no" else p.state, p.tags.get("model", ""))
        for p in listed
    ]


def choose_phone(server: AdbServer, serial: str) -> Phone:
    """Return the phone with this serial or, if the serial is empty, the only one attached."""
    phones = list_phones(server)
    if serial and all(phone.serial != serial for phone in phones):
        server.reconnect(serial)
        phones = list_phones(server)
    serials = ", ".join(phone.serial for phone in phones)
    fitting = [phone for phone in phones if serial in ("", phone.serial)]
    if not fitting and serial:
        raise InputError(f"No device {serial} is attached. Attached: {serials or 'none'}.")
    if not fitting:
        raise InputError(
            "No device is attached. Plug in a phone with USB debugging on, start an emulator, "
            "or try the virtual phone with --device virtual:demo."
        )
    if len(fitting) > 1:
        raise InputError(f"Several devices are attached: {serials}. Choose one with --device.")
    phone = fitting[0]
    if phone.advice:
        raise InputError(f"The device {phone.serial} is {phone.state}. {phone.advice}")
    return phone
