"""Turns the forms that start a run into a `JobRequest`."""

from __future__ import annotations

from dataclasses import replace

from pydantic import ValidationError

from tapwalk.daemon.home import new_run_folder
from tapwalk.daemon.jobs import JobRequest
from tapwalk.daemon.pages.fields import Faults, Field, Typed, beside, choices, read_all
from tapwalk.daemon.pages.folder import FlowFolder
from tapwalk.daemon.run_files import RunFiles
from tapwalk.device.protocol import is_app_file
from tapwalk.errors import InputError, describe_invalid
from tapwalk.runs import registry
from tapwalk.settings.loader import Settings
from tapwalk.settings.tables import ExploreSettings

APP = Field("app", "App", help="A package, an APK or a URL. A virtual device brings its own.")
DEVICE = Field(
    "device",
    "Device",
    help="A serial, browser, or virtual:demo to try it with no phone",
    hint="The only phone",
)


def device_field(phones: list[str]) -> Field:
    return replace(DEVICE, choices=choices(*phones, "virtual:demo", "browser"))


def start_fields(settings: Settings, phones: list[str], flows: list[str]) -> tuple[Field, ...]:
    return (
        APP,
        device_field(phones),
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
            default=settings[ExploreSettings].strategy,
            choices=choices(*registry.strategy_names()),
            is_extra=True,
        ),
        Field(
            "before",
            "Login flow",
            "choice",
            choices=(("", "None"), *choices(*flows)),
            is_extra=True,
        ),
        Field("run", "Folder for the run", hint="runs/DATE, in the flow folder", is_extra=True),
        Field(
            "settings",
            "Settings",
            "lines",
            "One section.key=value a line, as for --set",
            is_extra=True,
        ),
    )


def exploration(typed: Typed, folder: FlowFolder, settings: Settings) -> JobRequest:
    values = read_all(start_fields(settings, [], folder.flows()), typed)
    app, device = app_in(folder, values["app"]), device_in(folder, values["device"])
    if not (app or registry.has_scheme(device)):
        raise Faults({"app": "Name the app: a package, an APK or a URL."})
    with beside("settings"):
        lines = (line.strip() for line in (values["settings"] or "").splitlines())
        settings = settings.with_assignments(filter(None, lines))
    explore = {key: values[key] for key in ("max_actions", "max_minutes", "strategy")}
    explore["before"] = values["before"] and [str(folder.flow(values["before"]))]
    settings = settings.updated({"explore": {k: v for k, v in explore.items() if v is not None}})
    with beside("run"):
        run = folder.path / (values["run"] or new_run_folder())
        try:
            RunFiles(run).require_unused()
        except OSError as error:
            raise InputError(f"{error.strerror}.") from error
    return request_of(
        run=str(run), app=app, devices=[device] if device else [], settings=settings.given()
    )


def request_of(**values: object) -> JobRequest:
    try:
        return JobRequest.model_validate(values)
    except ValidationError as error:
        raise InputError(describe_invalid("The run", error)) from None


def app_in(folder: FlowFolder, app: str | None) -> str | None:
    """A relative path starts at the flow folder, as the daemon's own folder means nothing here."""
    if app and is_app_file(app):
        if not (folder.path / app).exists():
            raise Faults({"app": f"There is no file {folder.path / app}."})
        return str(folder.path / app)
    return app


def device_in(folder: FlowFolder, typed: str | None) -> str:
    address = (typed or "").strip()
    if not address.isprintable():
        raise Faults({"device": "That is not the address of a device."})
    scheme, _, rest = address.partition(":")
    is_path = registry.portable_address(address) != address
    return f"{scheme}:{folder.path / rest}" if is_path else address
