"""Turns a request into a job. All that can be checked without a device is checked here."""

from __future__ import annotations

from pathlib import Path

from tapwalk.daemon.jobs import Job, JobRequest, Tables
from tapwalk.daemon.run_files import RunFiles
from tapwalk.daemon.targets import WrongValue, blaming, check_target, check_urls, require_absolute
from tapwalk.errors import InputError
from tapwalk.explore.user_flows.loading import load_user_flows
from tapwalk.flows.job import plan_play
from tapwalk.flows.secrets import Secrets
from tapwalk.report.model import PlayReport
from tapwalk.runs import registry
from tapwalk.settings.loader import Settings
from tapwalk.settings.tables import CORE_TABLES, ExploreSettings
from tapwalk.store.records import Outcome


def job_for(request: JobRequest, base: Settings) -> Job:
    """Validate a request and return its job.

    A new run starts from the daemon's settings, `base`.
    """
    require_absolute(request.run)
    try:
        request = request.model_copy(update={"run": str(Path(request.run).resolve())})
        if request.kind == "play":
            return _playing(request, _laid_over(base, request))
        if request.flow or request.csv:
            raise InputError('Only a job of the kind "play" takes a flow or a CSV file.')
        if request.kind == "resume":
            return _resuming(request)
        return _starting(request, _laid_over(base, request))
    except (OSError, RuntimeError) as error:  # The second is for a loop of symbolic links.
        raise InputError(f"Cannot use a path of this job: {error}") from error


def device_tables(settings: Settings) -> Tables:
    return {name: table for name, table in settings.given().items() if name not in CORE_TABLES}


def _playing(request: JobRequest, settings: Settings) -> Job:
    if request.flow is None or len(request.devices) > 1:
        raise InputError("A play takes one flow and one device.")
    for path in filter(None, [request.flow, request.csv]):
        require_absolute(path)
    csv = Path(request.csv) if request.csv else None
    secrets = Secrets(settings)
    plan = plan_play(Path(request.flow), csv, request.encoding, secrets)
    job = _starting(request.model_copy(update={"app": request.app or plan.app(secrets)}), settings)
    if job.order.app not in (request.app, plan.file.flow.app):
        # It holds a variable's value, which may be a secret. The worker fills it in again.
        job.order = job.order.model_copy(update={"app": None})
    return job


def _starting(request: JobRequest, settings: Settings) -> Job:
    if request.allow_changed_build:
        raise InputError("--allow-changed-build applies only to a run that is resumed.")
    with blaming("run"):
        RunFiles(request.run).require_unused()
    check_target(request, settings)
    job = Job(
        order=request.model_copy(update={"settings": settings.given()}),
        devices=request.devices or [registry.address_for(request.app, "")],
        device_settings=device_tables(settings),
    )
    if job.phones and not job.is_virtual and not (request.app or request.flow):
        raise WrongValue("app", "Name the app: a package, an APK or a URL.")
    if len(set(job.phones)) < len(job.phones):
        raise InputError("A phone is named twice.")
    return job


def _resuming(request: JobRequest) -> Job:
    if request.app or request.devices:
        raise InputError("A run that is resumed keeps its app and its devices. Give neither.")
    report = RunFiles(request.run).report()
    stored = registry.stored_settings(report.run.settings, request.run)
    is_complete = report.run.outcome is Outcome.COMPLETE
    known = {"app": report.run.app}
    if isinstance(report, PlayReport):
        known |= {"flow": report.play.flow, "csv": report.play.csv}
    return Job(
        order=request.model_copy(update={key: value for key, value in known.items() if value}),
        devices=[] if is_complete else [device.address for device in report.devices],
        device_settings=device_tables(_laid_over(stored, request)),
        actions_before=report.actions,
    )


def _laid_over(settings: Settings, request: JobRequest) -> Settings:
    with blaming("settings"):
        settings = settings.updated(request.settings)
        registry.find_strategy(settings[ExploreSettings].strategy)
        registry.check_ocr_engine(settings)
        check_urls(settings)
        for path in settings.paths():
            require_absolute(path)
    load_user_flows(settings, Secrets(settings))
    return settings
