"""Starts and resumes runs: opens the device and the folder, explores, and writes the outputs."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from threading import Event

from tapwalk import registry
from tapwalk.device.protocol import Device, DeviceRequest
from tapwalk.errors import InputError, TapwalkError
from tapwalk.explore.explorer import Explorer
from tapwalk.explore.ledger import Ledger
from tapwalk.explore.strategy import Strategy
from tapwalk.report.model import Report, report_of
from tapwalk.report.outputs import write_outputs
from tapwalk.settings import ExploreSettings, Settings
from tapwalk.store.database import Store
from tapwalk.store.folder import RunFolder
from tapwalk.store.records import Outcome, Position, Run, Status

log = logging.getLogger(__name__)

LOGGERS = ("tapwalk", "tapwalk_plugins")


@dataclass(frozen=True, slots=True)
class Progress:
    app: str
    screen: str
    actions: int
    screens: int
    settled: int  # items that have an outcome
    total: int
    findings: int
    seconds: float


@dataclass(frozen=True)
class Watcher:
    """How a caller follows a run, and stops it at the next step."""

    on_progress: Callable[[Progress], None] = lambda progress: None
    stop: Event = field(default_factory=Event)


def explore(
    app: str | None = None,
    *,
    device: str = "",
    out: Path | str | None = None,
    settings: Settings | None = None,
    watcher: Watcher | None = None,
) -> Report:
    """Explore an app until its checklist is done. Arguments are as for `tapwalk explore`."""
    settings = settings or registry.default_settings()
    registry.find_strategy(settings[ExploreSettings].strategy)
    folder = RunFolder(Path(out) if out else _unused_folder())
    folder.require_unused()
    request = DeviceRequest(device, app, settings, folder.path, settings[ExploreSettings].seed)
    with registry.open_device(request) as opened:
        info = opened.info
        if not info.app:
            raise InputError(
                "Name the app: `tapwalk explore PACKAGE` or `tapwalk explore APP.apk`."
            )
        with folder.owned():
            folder.require_unused()
            run = Run(info.app, info.app_version, time.time(), settings.given())
            folder.create(run, [Position(1, info.address, info.model, info.system)])
            with folder.open() as store:
                return _carry_on(store, folder, settings, opened, watcher or Watcher())


def resume(
    run: Path | str,
    *,
    change: Callable[[Settings], Settings] = lambda settings: settings,
    watcher: Watcher | None = None,
) -> Report:
    """Carry on with a run, on its own device and settings. `change` can alter those settings."""
    folder = RunFolder(Path(run))
    with folder.open() as store, folder.owned():
        before = report_of(store, folder)
        stored = registry.default_settings().updated(before.run.settings, folder.database)
        settings = change(_without_spent_budget(stored, before))
        if before.run.outcome is Outcome.COMPLETE:
            write_outputs(before)
            return before
        registry.find_strategy(settings[ExploreSettings].strategy)
        seed = settings[ExploreSettings].seed
        request = DeviceRequest(
            before.devices[0].address, before.run.app, settings, folder.path, seed
        )
        with registry.open_device(request) as opened:
            return _carry_on(store, folder, settings, opened, watcher or Watcher())


def _without_spent_budget(settings: Settings, report: Report) -> Settings:
    """Resuming a run that its budget ended means to go past that budget."""
    if report.run.outcome is not Outcome.BUDGET:
        return settings
    budgets = settings[ExploreSettings]
    is_of_actions = budgets.max_actions is not None and report.actions >= budgets.max_actions
    return settings.updated({"explore": {"max_actions" if is_of_actions else "max_minutes": None}})


def _carry_on(
    store: Store, folder: RunFolder, settings: Settings, device: Device, watcher: Watcher
) -> Report:
    chosen = settings[ExploreSettings]
    kind: type[Strategy] = registry.find_strategy(chosen.strategy)
    depth = kind.default_max_depth if chosen.max_depth is None else chosen.max_depth
    ledger = Ledger(store, folder, settings, depth)
    ledger.update_run(outcome=Outcome.RUNNING, why="", settings=settings.given())
    ledger.close_open_actions()
    ledger.commit()
    position = next(store.select(Position))
    if not device.info.app_is_running:
        position = replace(position, trail=())
    with _logging_to(folder.log):
        info = device.info
        log.info("Exploring %s %s on %s, %s", info.app, info.app_version, info.model, info.system)
        explorer = Explorer(
            device,
            ledger,
            position,
            kind(position.strategy),
            stop=watcher.stop,
            on_step=lambda screen: watcher.on_progress(_progress(ledger, screen)),
        )
        try:
            outcome, why = explorer.run()
        except TapwalkError as error:
            store.discard()
            outcome, why = Outcome.INTERRUPTED, str(error)
        log.info("Ended, %s: %s", outcome, why)
    ledger.update_run(outcome=outcome, why=why)
    ledger.commit()
    report = report_of(store, folder)
    write_outputs(report)
    return report


def _progress(ledger: Ledger, screen: str) -> Progress:
    counts = ledger.checklist.counts
    return Progress(
        app=ledger.run.app,
        screen=screen,
        actions=ledger.actions,
        screens=len(ledger.graph.screens),
        settled=counts.total() - counts[Status.PENDING],
        total=counts.total(),
        findings=len(ledger.findings),
        seconds=ledger.seconds,
    )


def _unused_folder() -> Path:
    stem = time.strftime("%Y-%m-%d-%H%M%S")
    names = (Path("runs", f"{stem}-{n}" if n > 1 else stem) for n in count(1))
    return next(name for name in names if not name.exists())


@contextmanager
def _logging_to(path: Path) -> Iterator[None]:
    handler = logging.FileHandler(path, encoding="utf-8")
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)-7s %(message)s"))
    loggers = [logging.getLogger(name) for name in LOGGERS]
    for logger in loggers:
        logger.addHandler(handler)
        logger.setLevel(logger.level or logging.INFO)
    try:
        yield
    finally:
        for logger in loggers:
            logger.removeHandler(handler)
        handler.close()
