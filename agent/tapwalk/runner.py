"""Starts and resumes runs: opens the devices and the folder, explores, and writes the outputs."""

from __future__ import annotations

import gc
import logging
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

from tapwalk import registry
from tapwalk.device.protocol import Device, DeviceRequest
from tapwalk.errors import Busy, InputError, TapwalkError
from tapwalk.explore.expedition import Watcher, run_expedition
from tapwalk.explore.ledger import Ledger
from tapwalk.explore.strategy import Strategy
from tapwalk.report.model import Report, report_of
from tapwalk.report.outputs import write_outputs
from tapwalk.settings import ExploreSettings, Settings, VisionSettings
from tapwalk.store.database import Store, StoreError
from tapwalk.store.folder import RunFolder
from tapwalk.store.log import logging_to
from tapwalk.store.records import Outcome, Position, Run, Sent
from tapwalk.vision.sighted import SightedDevice

log = logging.getLogger(__name__)

MOST_DEVICES = 32


def explore(
    app: str | None = None,
    *,
    device: str | Sequence[str] = "",
    out: Path | str | None = None,
    settings: Settings | None = None,
    watcher: Watcher | None = None,
) -> Report:
    """Explore an app until its checklist is done. Arguments are as for `tapwalk explore`."""
    settings = settings or registry.default_settings()
    registry.find_strategy(settings[ExploreSettings].strategy)
    registry.check_ocr_engine(settings)
    addresses = [device] if isinstance(device, str) else list(device) or [""]
    if len(addresses) > MOST_DEVICES:
        raise InputError(f"A run can have at most {MOST_DEVICES} devices.")
    folder = RunFolder(Path(out) if out else _unused_folder())
    folder.require_unused()
    with ExitStack() as stack:
        crew = []
        for number, address in enumerate(addresses, start=1):
            request = _request(address, app, settings, folder, number, len(addresses))
            opened = stack.enter_context(registry.open_device(request))
            info = opened.info
            crew.append(
                (Position(number, info.address, info.model, info.system, info.build), opened)
            )
        run = _new_run([opened for _, opened in crew], settings)
        stack.enter_context(folder.owned())
        folder.require_unused()
        folder.create(run, [position for position, _ in crew])
        return _carry_on(stack.enter_context(folder.open()), folder, settings, crew, watcher)


def resume(
    run: Path | str,
    *,
    change: Callable[[Settings], Settings] = lambda settings: settings,
    allow_changed_build: bool = False,
    watcher: Watcher | None = None,
) -> Report:
    """Carry on with a run, on its own devices and settings. `change` can alter those settings."""
    folder = RunFolder(Path(run))
    with folder.open() as store, folder.owned(), ExitStack() as stack:
        store.check_integrity()
        before = store.only(Run)
        stored = registry.default_settings().updated(before.settings, folder.database)
        settings = change(_without_spent_budget(stored, before, store))
        if before.outcome is Outcome.COMPLETE:
            report = report_of(store, folder)
            write_outputs(report)
            return report
        strategy = settings[ExploreSettings].strategy
        registry.find_strategy(strategy)
        crew = []
        for position, device in _reopen(store, folder, before.app, settings, stack):
            if device.info.build != position.build and not allow_changed_build:
                raise InputError(
                    f"{before.app} on {position.address} is not the build that this run explored: "
                    f"it was {position.build}, and is now {device.info.build}. Start a new run, "
                    "or resume with --allow-changed-build."
                )
            is_same_strategy = strategy == stored[ExploreSettings].strategy
            memory = position.strategy if is_same_strategy else {}
            crew.append((replace(position, build=device.info.build, strategy=memory), device))
        return _carry_on(store, folder, settings, crew, watcher)


def with_sight(device: Device, settings: Settings) -> Device:
    """The device as the explorer sees it: by OCR too, unless that is switched off."""
    vision = settings[VisionSettings]
    return (
        SightedDevice(device, vision, partial(registry.ocr_engine, settings))
        if vision.explore
        else device
    )


def _request(
    address: str, app: str | None, settings: Settings, folder: RunFolder, number: int, total: int
) -> DeviceRequest:
    seed = settings[ExploreSettings].seed + number - 1
    name = f"device-{number}" if total > 1 else None
    return DeviceRequest(address, app, settings, folder.path, seed, name)


def _new_run(devices: list[Device], settings: Settings) -> Run:
    apps = list(dict.fromkeys((device.info.app, device.info.app_version) for device in devices))
    if not all(app for app, _ in apps):
        raise InputError("Name the app: `tapwalk explore PACKAGE` or `tapwalk explore APP.apk`.")
    if len(apps) > 1:
        found = ", ".join(" ".join(app) for app in apps)
        raise InputError(f"The devices of one run must have the same app and version: {found}.")
    return Run(*apps[0], started_at=time.time(), settings=settings.given())


def _reopen(
    store: Store, folder: RunFolder, app: str, settings: Settings, stack: ExitStack
) -> list[tuple[Position, Device]]:
    """Those of the run's devices that can be had. One is enough."""
    positions = list(store.select(Position))
    was_cut_off = {sent.device for sent in store.select(Sent, "result = 'in flight'")}
    crew, failures = [], []
    for position in positions:
        request = _request(position.address, app, settings, folder, position.id, len(positions))
        if position.id in was_cut_off:
            request = replace(request, bookmark=position.bookmark)
        try:
            crew.append((position, stack.enter_context(registry.open_device(request))))
        except TapwalkError as error:
            failures.append(error)
    if not crew:
        # Unless another process is in the way, nothing was asked wrongly: it cannot go on yet.
        raise failures[0] if isinstance(failures[0], Busy) else TapwalkError(str(failures[0]))
    for failure in failures:
        log.warning("Going on with one device fewer. %s", failure)
    return crew


def _without_spent_budget(settings: Settings, run: Run, store: Store) -> Settings:
    """Resuming a run that its budget ended means to go past that budget."""
    if run.outcome is not Outcome.BUDGET:
        return settings
    most = settings[ExploreSettings].max_actions
    is_of_actions = most is not None and store.query("select count(*) from actions")[0][0] >= most
    return settings.updated({"explore": {"max_actions" if is_of_actions else "max_minutes": None}})


def _carry_on(
    store: Store,
    folder: RunFolder,
    settings: Settings,
    crew: list[tuple[Position, Device]],
    watcher: Watcher | None,
) -> Report:
    chosen = settings[ExploreSettings]
    strategy: type[Strategy] = registry.find_strategy(chosen.strategy)
    depth = strategy.default_max_depth if chosen.max_depth is None else chosen.max_depth
    try:
        with logging_to(folder.log):
            ledger = Ledger(store, folder, settings, depth)
            sighted = [(position, with_sight(device, settings)) for position, device in crew]
            outcome, why = run_expedition(ledger, sighted, strategy, watcher or Watcher())
        del ledger
        gc.collect()  # the report is as large again, and can have the ledger's memory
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


def _unused_folder() -> Path:
    stem = time.strftime("%Y-%m-%d-%H%M%S")
    names = (Path("runs", f"{stem}-{n}" if n > 1 else stem) for n in count(1))
    return next(name for name in names if not name.exists())
