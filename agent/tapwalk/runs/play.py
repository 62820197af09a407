"""Starts and resumes plays of a flow."""

from __future__ import annotations

import time
from contextlib import ExitStack
from pathlib import Path

from tapwalk.device.protocol import Device, DeviceRequest
from tapwalk.drive.progress import Watcher
from tapwalk.errors import InputError
from tapwalk.flows.job import PlayJob, oracles_of, plan_play
from tapwalk.flows.row_runner import RowRunner
from tapwalk.flows.secrets import Secrets
from tapwalk.report.model import Report
from tapwalk.runs import borrowing, registry
from tapwalk.runs.lifecycle import (
    check_disabled,
    extensions_for,
    manage_device,
    new_folder,
    reopen,
    run_and_report,
)
from tapwalk.settings.loader import Settings
from tapwalk.settings.tables import ExploreSettings
from tapwalk.store.database import Store
from tapwalk.store.folder import RunFolder
from tapwalk.store.records import DeviceRecord, Play, Run

# A budget or an accepted finding would let a replay pass, and no data is deleted unless asked for.
_NOT_FOR_A_REPLAY = {
    "explore": ("max_actions", "max_minutes", "clear_data"),
    "findings": ("known",),
}


def settings_for_replay(run: Path) -> Settings:
    """Return the settings of a run, for playing the flow of one of its findings."""
    with RunFolder(run).open() as store:
        given = store.only(Run).settings
    kept = {
        name: {k: v for k, v in table.items() if k not in _NOT_FOR_A_REPLAY.get(name, ())}
        for name, table in given.items()
    }
    return registry.stored_settings(kept, run)


def play(
    flow: Path | str,
    *,
    app: str | None = None,
    device: str | Device = "",
    csv: Path | str | None = None,
    encoding: str = "utf-8",
    out: Path | str | None = None,
    settings: Settings | None = None,
    watcher: Watcher | None = None,
) -> Report:
    """Play a flow, once or for each row of a CSV file, or a folder of flows, as `play` does.

    A `device` that is already open keeps its app and its state, and is left open.
    """
    settings = (settings or registry.default_settings()).with_absolute_paths()
    registry.check_ocr_engine(settings)
    check_disabled(settings)
    borrowing.check_app(device, app)
    secrets = borrowing.secrets_for([device], settings)
    job = plan_play(Path(flow), Path(csv) if csv else None, encoding, secrets)
    extensions = extensions_for(settings)
    for file in job.files:
        oracles_of(file.flow, extensions)  # refuse it before a device is touched
    folder = new_folder(out)
    seed = settings[ExploreSettings].seed
    request = DeviceRequest(
        borrowing.address_of(device), app or job.app(secrets), settings, folder.path, seed
    )
    with borrowing.open_or_borrow(device, request) as opened, folder.owned():
        folder.require_unused()
        info = opened.info
        run = Run(info.app, info.app_version, time.time(), settings.given())
        device_record = DeviceRecord(1, info.address, info.model, info.system, info.build)
        folder.create(run, device_record, job.record())
        with folder.open() as store:
            return _carry_on(job, opened, store, folder, settings, secrets, watcher)


def resume_play(
    store: Store,
    folder: RunFolder,
    settings: Settings,
    allow_changed_build: bool,
    watcher: Watcher | None,
) -> Report:
    """Resume a play. The flow is read again, so a step can be fixed, but the rows must match."""
    before = store.only(Play)
    secrets = Secrets(settings)
    job = plan_play(
        Path(before.flow), Path(before.csv) if before.csv else None, before.encoding, secrets
    )
    now = job.record()
    if now.fingerprint != before.fingerprint and before.is_of_folder:
        raise InputError(f"{before.flow} no longer has the flows that this run began with.")
    if now.fingerprint != before.fingerprint:
        raise InputError(
            f"{before.csv} has changed since this run began, so its rows are no longer the ones "
            "that were counted. Put it back, or play the rows that are left as a new run."
        )
    if now.columns != before.columns:
        raise InputError(f"{before.flow} no longer takes the columns that this run began with.")
    with ExitStack() as stack:
        ((_, device),) = reopen(store, folder, settings, stack, allow_changed_build)
        return _carry_on(job, device, store, folder, settings, secrets, watcher)


def _carry_on(
    job: PlayJob,
    device: Device,
    store: Store,
    folder: RunFolder,
    settings: Settings,
    secrets: Secrets,
    watcher: Watcher | None,
) -> Report:
    device = manage_device(device, settings, secrets.masker)
    runner = RowRunner(job, device, store, folder, settings, secrets, watcher or Watcher())
    report = run_and_report(store, folder, device.extensions, runner.run)
    borrowing.end_conditions(device)
    return report
