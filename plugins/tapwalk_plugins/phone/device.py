"""The `virtual:` device scheme, and the reader that loads a recording's states as screens.

A `virtual:` device is a phone that is started for one command and stopped afterwards.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from tapwalk import api
from tapwalk.api import Device, DeviceRequest, Scheme, Snapshot, Table
from tapwalk_plugins.phone.catalog import check_exists, load_program, shipped_apps
from tapwalk_plugins.phone.launcher import start_phone
from tapwalk_plugins.phone.options import API_LEVELS

JOURNAL = "phone.jsonl"
_DEFAULT_APP = "demo"


class PhoneSettings(Table):
    """The `[phone]` settings table."""

    pace: Literal["instant", "real", "slow"] = "instant"
    faults: tuple[str, ...] = ()
    fault_every: Annotated[int, Field(ge=1)] = 20
    fault_seconds: Annotated[float, Field(gt=0, le=3600)] = 0.3
    android: Annotated[int, Field(ge=min(API_LEVELS), le=max(API_LEVELS))] = 14
    maker: str = "stock"
    toolkit: Literal["views", "compose", "flutter"] = "views"


@contextmanager
def open_virtual(request: DeviceRequest) -> Iterator[Device]:
    """Start a virtual phone, and open it with the ordinary Android driver."""
    settings = request.settings[PhoneSettings]
    app = request.address or _DEFAULT_APP
    journal = request.folder.resolve() / JOURNAL if request.folder else None
    with start_phone(
        app,
        journal=journal,
        pace=settings.pace,
        seed=request.seed,
        android=settings.android,
        maker=settings.maker,
        toolkit=settings.toolkit,
        faults=settings.faults,
        fault_every=settings.fault_every,
        fault_seconds=settings.fault_seconds,
        name=request.name,
    ) as phone:
        private_server = {"android": {"adb_host": "127.0.0.1", "adb_port": phone.adb_port}}
        attached = replace(
            request,
            address=phone.serial,
            app=request.app or phone.package,
            settings=request.settings.updated(private_server),
        )
        with api.open_device(attached) as device:
            address = f"virtual:{_portable(app)}"
            device.info = replace(
                device.info,
                address=address,
                is_instant=settings.pace == "instant",
                is_disposable=True,
                keeps_data=app in shipped_apps() or app.endswith(".py"),
            )
            yield device


def _portable(app: str) -> str:
    return app if app in ("", *shipped_apps()) else str(api.absolute_path(app).resolve())


def _check_address(app: str) -> None:
    check_exists(app or _DEFAULT_APP)


def _check_app(request: DeviceRequest) -> None:
    app, hosted = request.app, request.address or _DEFAULT_APP
    if not app or api.is_app_file(app):
        return
    # A Python file is the user's code, which only the phone's own process may run.
    is_foreign = ":" in app if hosted.endswith(".py") else app != _package_of(hosted)
    if is_foreign:
        raise api.InputError(
            f"virtual:{hosted} brings its own app, and cannot run {app}. "
            "Name no app, or choose another device."
        )


def _package_of(app: str) -> str:
    return load_program(app, "views").manifest.package


VIRTUAL = Scheme(
    open_virtual, portable=_portable, check_address=_check_address, check_app=_check_app
)


def read_recording(path: Path) -> Iterator[tuple[str, Snapshot]]:
    from tapwalk_plugins.phone.recording import load_recording  # slow, and seldom needed

    recording = load_recording(path)
    for name, state in recording.states.items():
        package, _, activity = state.activity.partition("/")
        activity = package + activity if activity.startswith(".") else activity
        for _, snapshot in api.read_screens(recording.dump_path(name)):
            yield name, replace(snapshot, activity=activity)
