"""Turns the forms that start a run into a `JobRequest`."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from tapwalk.daemon.home import new_run_folder
from tapwalk.daemon.jobs import JobRequest, request_of
from tapwalk.daemon.pages.fields import Faults, Field, Typed, beside, choices, read_all
from tapwalk.daemon.pages.folder import FlowFolder
from tapwalk.daemon.targets import WrongValue, check_address, check_app_name
from tapwalk.device.protocol import is_app_file
from tapwalk.errors import InputError
from tapwalk.runs import registry
from tapwalk.settings.loader import Settings
from tapwalk.settings.paths import absolute_path
from tapwalk.settings.tables import ExploreSettings

APP = Field("app", "App", help="A package, an APK or a URL. A virtual device brings its own.")
DEVICE = Field(
    "device",
    "Device",
    help="A serial, browser, or virtual:demo to try it with no phone",
    hint="The only phone",
)
_WAIT = Field("wait", "Wait for this phone if it is not attached", "flag")
_FIELDS_BY_KEY = {"app": "app", "devices": "device", "run": "run", "settings": "settings"}


def device_field(phones: list[str]) -> Field:
    return replace(DEVICE, choices=choices(*phones, "virtual:demo", "browser"))


def start_fields(settings: Settings, phones: list[str], flows: list[str]) -> tuple[Field, ...]:
    strategy = settings[ExploreSettings].strategy
    return (
        APP,
        device_field(phones),
        _WAIT,
        Field("max_actions", "Action limit", "whole", hint="No limit", limits=(1, 10**9)),
        Field(
            "max_minutes",
            "Time limit",
            "number",
            unit="minutes",
            hint="No limit",
            limits=(0.01, 10**6),
        ),
        Field(
            "strategy",
            "Strategy",
            "choice",
            choices=(
                ("", f"As in the settings ({strategy} by default)"),
                *choices(*registry.strategy_names()),
            ),
            is_extra=True,
        ),
        Field(
            "before",
            "Login flow",
            "choice",
            choices=(("", "None"), *choices(*flows)),
            is_extra=True,
        ),
        Field(
            "run",
            "Folder for the run",
            help="As for --out",
            hint="runs/DATE, in the flow folder",
            is_extra=True,
        ),
        Field(
            "settings",
            "Settings",
            "lines",
            "One section.key=value a line, as for --set. Paths start at the flow folder.",
            is_extra=True,
        ),
    )


def exploration(typed: Typed, folder: FlowFolder, settings: Settings) -> JobRequest:
    values = read_all(start_fields(settings, [], folder.flows()), typed)
    app, device = app_in(folder, values["app"]), device_in(folder, values["device"])
    with beside("run"):
        run = absolute_path(values["run"] or new_run_folder(), folder.path)
    return request_of(
        run=str(run),
        app=app,
        devices=[device] if device else [],
        settings=_settings_in(values, folder, settings).given(),
    )


def may_wait(typed: Typed) -> bool:
    return bool(_WAIT.read(typed.get(_WAIT.name, "")))


@contextmanager
def beside_fields() -> Iterator[None]:
    """Show what the daemon refuses in a request beside the field that it was typed into."""
    try:
        yield
    except WrongValue as error:
        raise Faults({_FIELDS_BY_KEY[error.key]: str(error)}) from error


def _settings_in(values: dict[str, Any], folder: FlowFolder, base: Settings) -> Settings:
    """Apply the lines of Settings and the fields that stand for settings, if the two agree."""
    lines = [line.strip() for line in (values["settings"] or "").splitlines() if line.strip()]
    with beside("settings"):
        settings = base.with_assignments(lines, "Settings").with_absolute_paths(folder.path)
    with beside("before"):
        before = values["before"] and (str(folder.flow(values["before"])),)
    chosen = {key: values[key] for key in ("max_actions", "max_minutes", "strategy")}
    chosen = {key: value for key, value in (chosen | {"before": before}).items() if value}
    assigned = {line.partition("=")[0].strip() for line in lines}
    if clashes := {
        key: f"Settings gives another value for explore.{key}. Keep one of the two."
        for key, value in chosen.items()
        if f"explore.{key}" in assigned and getattr(settings[ExploreSettings], key) != value
    }:
        raise Faults(clashes)
    return settings.updated({"explore": chosen})


def app_in(folder: FlowFolder, app: str | None) -> str | None:
    """A relative path starts at the flow folder, as the daemon's own folder means nothing here."""
    with beside("app"):
        if app and is_app_file(app):
            app = str(absolute_path(app, folder.path))
        check_app_name(app)
    return app


def device_in(folder: FlowFolder, typed: str | None) -> str:
    address = (typed or "").strip()
    scheme, _, rest = address.partition(":")
    with beside("device"):
        if not address.isprintable():
            raise InputError("That is not the address of a device.")
        if registry.portable_address(address) != address:
            address = f"{scheme}:{absolute_path(rest, folder.path)}"
        check_address(address)
    return address
