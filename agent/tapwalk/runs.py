"""What exploring and playing share: the folder, reopening devices, and writing the outputs."""

from __future__ import annotations

import gc
import logging
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

from tapwalk import registry
from tapwalk.device.protocol import Device, DeviceRequest
from tapwalk.drive.rig import Rig
from tapwalk.drive.veil import Veil
from tapwalk.errors import Busy, InputError, TapwalkError
from tapwalk.report.model import Report, report_of
from tapwalk.report.outputs import write_outputs
from tapwalk.settings import ExploreSettings, PrivacySettings, Settings
from tapwalk.store.database import Store, StoreError
from tapwalk.store.folder import RunFolder
from tapwalk.store.log import logging_to
from tapwalk.store.records import Outcome, Position, Run

log = logging.getLogger(__name__)

_CUT_OFF_DEVICES = """
    select device from actions where result = 'in flight' and purpose != 'check'
    union select 1 from rows where verdict = 'in flight'
"""


def new_folder(out: Path | str | None) -> RunFolder:
    stem = time.strftime("%Y-%m-%d-%H%M%S")
    names = (Path("runs", f"{stem}-{n}" if n > 1 else stem) for n in count(1))
    folder = RunFolder(Path(out) if out else next(name for name in names if not name.exists()))
    folder.require_unused()
    return folder


def rig_of(device: Device, settings: Settings, veil: Veil | None = None) -> Rig:
    veil = veil or Veil(settings[PrivacySettings])
    return Rig(device, settings, partial(registry.ocr_engine, settings), veil)


def request_for(
    address: str, app: str | None, settings: Settings, folder: RunFolder, number: int, total: int
) -> DeviceRequest:
    seed = settings[ExploreSettings].seed + number - 1
    name = f"device-{number}" if total > 1 else None
    return DeviceRequest(address, app, settings, folder.path, seed, name)


def reopen(
    store: Store, folder: RunFolder, settings: Settings, stack: ExitStack, allow_changed_build: bool
) -> list[tuple[Position, Device]]:
    """Those of the run's devices that can be had. One is enough."""
    app, positions = store.only(Run).app, list(store.select(Position))
    was_cut_off = {device for (device,) in store.query(_CUT_OFF_DEVICES)}
    crew, failures = [], []
    for position in positions:
        request = request_for(
            position.address, app or None, settings, folder, position.id, len(positions)
        )
        if position.id in was_cut_off:
            request = replace(request, bookmark=position.bookmark)
        try:
            device = stack.enter_context(registry.open_device(request))
        except TapwalkError as error:
            failures.append(error)
            continue
        if device.info.build != position.build and not allow_changed_build:
            raise InputError(
                f"{app} on {position.address} is not the build that this run began with: it was "
                f"{position.build}, and is now {device.info.build}. Start a new run, or resume "
                "with --allow-changed-build."
            )
        crew.append((store.put(replace(position, build=device.info.build)), device))
    if not crew:
        # Unless another process is in the way, nothing was asked wrongly: it cannot go on yet.
        raise failures[0] if isinstance(failures[0], Busy) else TapwalkError(str(failures[0]))
    for failure in failures:
        log.warning("Going on with one device fewer. %s", failure)
    store.commit()
    return crew


def concluded(store: Store, folder: RunFolder, work: Callable[[], tuple[Outcome, str]]) -> Report:
    """Do a run's work with its log open, and then write its outputs."""
    try:
        with logging_to(folder.log):
            outcome, why = work()
        gc.collect()  # the report is as large again, and can have the work's memory
        report = report_of(store, folder)
        report = replace(report, run=replace(report.run, outcome=outcome, why=why))
        write_outputs(report)
        # Last, so that a run whose outputs are missing is resumed within its budget.
        store.put(report.run)
        store.commit()
    except StoreError as error:
        report = report_of(store, folder)
        why = f"{error}. Nothing that was saved is lost; make room, and resume"
        return replace(report, run=replace(report.run, outcome=Outcome.INTERRUPTED, why=why))
    return report
