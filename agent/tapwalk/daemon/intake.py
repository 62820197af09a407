"""From an order to a job. All that can be checked without a device is checked here."""

from __future__ import annotations

from pathlib import Path

from tapwalk.daemon.jobs import Job, JobRequest, Tables
from tapwalk.device.protocol import is_app_file
from tapwalk.errors import InputError
from tapwalk.explore.login.flows import load_before
from tapwalk.flows.job import plan_play
from tapwalk.flows.secrets import Secrets
from tapwalk.report.reader import read_report
from tapwalk.runs import registry
from tapwalk.settings.loader import Settings
from tapwalk.settings.tables import CORE_TABLES, ExploreSettings
from tapwalk.store.folder import RunFolder
from tapwalk.store.records import Outcome


def job_for(order: JobRequest, base: Settings) -> Job:
    """`base` is the daemon's own settings, which a new run starts from."""
    _require_absolute(order.run)
    try:
        order = order.model_copy(update={"run": str(Path(order.run).resolve())})
        if order.kind == "play":
            order = _with_flow(order, _laid_over(base, order))
        elif order.flow or order.csv:
            raise InputError('Only a job of the kind "play" takes a flow or a CSV file.')
        return _resuming(order) if order.kind == "resume" else _starting(order, base)
    except (OSError, RuntimeError) as error:  # The second is for a loop of symbolic links.
        raise InputError(f"Cannot use a path of this job: {error}") from error


def device_tables(settings: Settings) -> Tables:
    return {name: table for name, table in settings.given().items() if name not in CORE_TABLES}


def _with_flow(order: JobRequest, settings: Settings) -> JobRequest:
    if order.flow is None or len(order.devices) > 1:
        raise InputError("A play takes one flow and one device.")
    for path in filter(None, [order.flow, order.csv]):
        _require_absolute(path)
    csv = Path(order.csv) if order.csv else None
    job = plan_play(Path(order.flow), csv, order.encoding, Secrets(settings))
    return order.model_copy(update={"app": order.app or job.file.flow.app})


def _starting(order: JobRequest, base: Settings) -> Job:
    if order.allow_changed_build:
        raise InputError("Only a run that is resumed has a build that can have changed.")
    settings = _laid_over(base, order)
    RunFolder(Path(order.run)).require_unused()
    if order.app and is_app_file(order.app):
        _require_absolute(order.app)
        if not Path(order.app).exists():
            raise InputError(f"{order.app}: no such file")
    for address in order.devices:
        if registry.portable_address(address) != address:
            _require_absolute(address.partition(":")[2])
    job = Job(
        order=order.model_copy(update={"settings": settings.given()}),
        devices=order.devices or [registry.address_for(order.app, "")],
        device_settings=device_tables(settings),
    )
    if job.phones and not job.is_virtual and not (order.app or order.flow):
        raise InputError("Name the app: a package, or an APK to install.")
    if len(set(job.phones)) < len(job.phones):
        raise InputError("A phone is named twice.")
    return job


def _resuming(order: JobRequest) -> Job:
    if order.app or order.devices:
        raise InputError("A run that is resumed keeps its app and its devices. Give neither.")
    report = read_report(order.run)
    stored = registry.stored_settings(report.run.settings, order.run)
    is_complete = report.run.outcome is Outcome.COMPLETE
    return Job(
        order=order.model_copy(update={"app": report.run.app}),
        devices=[] if is_complete else [device.address for device in report.devices],
        device_settings=device_tables(_laid_over(stored, order)),
        actions_before=report.actions,
    )


def _laid_over(settings: Settings, order: JobRequest) -> Settings:
    settings = settings.updated(order.settings)
    registry.find_strategy(settings[ExploreSettings].strategy)
    for path in settings.paths():
        _require_absolute(path)
    load_before(settings[ExploreSettings].before, Secrets(settings))
    return settings


def _require_absolute(path: str) -> None:
    if not Path(path).is_absolute():
        raise InputError(f"{path}: give an absolute path, as the daemon runs in another folder.")
