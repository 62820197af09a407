"""Turns a request into a job. All that can be checked without a device is checked here."""

from __future__ import annotations

from pathlib import Path

from tapwalk.daemon.jobs import Job, JobRequest, Tables
from tapwalk.daemon.run_files import RunFiles
from tapwalk.device.protocol import is_app_file
from tapwalk.errors import InputError
from tapwalk.explore.user_flows.loading import load_user_flows
from tapwalk.flows.job import plan_play
from tapwalk.flows.secrets import Secrets
from tapwalk.runs import registry
from tapwalk.settings.loader import Settings
from tapwalk.settings.tables import CORE_TABLES, ExploreSettings
from tapwalk.store.records import Outcome


def job_for(request: JobRequest, base: Settings) -> Job:
    """Validate a request and return its job.

    A new run starts from the daemon's settings, `base`.
    """
    _require_absolute(request.run)
    try:
        request = request.model_copy(update={"run": str(Path(request.run).resolve())})
        if request.kind == "play":
            request = _with_flow(request, _laid_over(base, request))
        elif request.flow or request.csv:
            raise InputError('Only a job of the kind "play" takes a flow or a CSV file.')
        return _resuming(request) if request.kind == "resume" else _starting(request, base)
    except (OSError, RuntimeError) as error:  # The second is for a loop of symbolic links.
        raise InputError(f"Cannot use a path of this job: {error}") from error


def device_tables(settings: Settings) -> Tables:
    return {name: table for name, table in settings.given().items() if name not in CORE_TABLES}


def _with_flow(request: JobRequest, settings: Settings) -> JobRequest:
    if request.flow is None or len(request.devices) > 1:
        raise InputError("A play takes one flow and one device.")
    for path in filter(None, [request.flow, request.csv]):
        _require_absolute(path)
    csv = Path(request.csv) if request.csv else None
    job = plan_play(Path(request.flow), csv, request.encoding, Secrets(settings))
    return request.model_copy(update={"app": request.app or job.file.flow.app})


def _starting(request: JobRequest, base: Settings) -> Job:
    if request.allow_changed_build:
        raise InputError("--allow-changed-build applies only to a run that is resumed.")
    settings = _laid_over(base, request)
    RunFiles(request.run).require_unused()
    if request.app and is_app_file(request.app):
        _require_absolute(request.app)
        if not Path(request.app).exists():
            raise InputError(f"{request.app}: no such file")
    for address in request.devices:
        if registry.portable_address(address) != address:
            _require_absolute(address.partition(":")[2])
    job = Job(
        order=request.model_copy(update={"settings": settings.given()}),
        devices=request.devices or [registry.address_for(request.app, "")],
        device_settings=device_tables(settings),
    )
    if job.phones and not job.is_virtual and not (request.app or request.flow):
        raise InputError("Name the app: a package, or an APK to install.")
    if len(set(job.phones)) < len(job.phones):
        raise InputError("A phone is named twice.")
    return job


def _resuming(request: JobRequest) -> Job:
    if request.app or request.devices:
        raise InputError("A run that is resumed keeps its app and its devices. Give neither.")
    report = RunFiles(request.run).report()
    stored = registry.stored_settings(report.run.settings, request.run)
    is_complete = report.run.outcome is Outcome.COMPLETE
    return Job(
        order=request.model_copy(update={"app": report.run.app}),
        devices=[] if is_complete else [device.address for device in report.devices],
        device_settings=device_tables(_laid_over(stored, request)),
        actions_before=report.actions,
    )


def _laid_over(settings: Settings, request: JobRequest) -> Settings:
    settings = settings.updated(request.settings)
    registry.find_strategy(settings[ExploreSettings].strategy)
    for path in settings.paths():
        _require_absolute(path)
    load_user_flows(settings, Secrets(settings))
    return settings


def _require_absolute(path: str) -> None:
    if not Path(path).is_absolute():
        raise InputError(f"{path}: give an absolute path, as the daemon runs in another folder.")
