"""Runs an explorer for each device, each on its own thread, and says how the run ended."""

from __future__ import annotations

import logging
from collections.abc import Callable
from concurrent.futures import Future, as_completed
from threading import Thread
from typing import Any

from tapwalk.drive.managed_device import Rig
from tapwalk.drive.progress import Progress, Watcher
from tapwalk.errors import PluginError, TapwalkError
from tapwalk.explore.loop.explorer import Explorer
from tapwalk.explore.loop.strategy_runner import Adviser
from tapwalk.explore.replay.replayer import Checker
from tapwalk.explore.state.run_state import Ledger
from tapwalk.store.database import StoreError
from tapwalk.store.records import Outcome, Position, Status

log = logging.getLogger(__name__)

_END_THE_RUN = (StoreError, PluginError)  # and not only one device's part in it
Ending = tuple[Outcome, str]
# One device that finished the checklist speaks for the run, even if another was lost.
_PRECEDENCE = (Outcome.COMPLETE, Outcome.BUDGET, Outcome.INTERRUPTED)


def run_expedition(
    ledger: Ledger,
    crew: list[tuple[Position, Rig]],
    adviser: Callable[[dict[str, Any]], Adviser],
    watcher: Watcher,
) -> Ending:
    ledger.update_run(outcome=Outcome.RUNNING, why="", settings=ledger.settings.given())
    ledger.close_open_actions()
    ledger.commit()
    explorers = []
    for position, device in crew:
        info = device.info
        log.info("Exploring %s %s on %s, %s", info.app, info.app_version, info.model, info.address)
        explorers.append(
            Explorer(
                device,
                ledger,
                position,
                adviser(position.strategy),
                stop=watcher.stop,
                on_step=lambda screen: watcher.on_progress(_progress(ledger, screen)),
            )
        )
    endings = _run_all(explorers, ledger)
    outcome, why = min(endings, key=lambda ending: _PRECEDENCE.index(ending[0]))
    if outcome is Outcome.COMPLETE:
        ledger.close_actions_in_flight()
    position, rig = crew[endings.index((outcome, why))]
    checker = Checker(
        rig,
        ledger,
        position.id,
        stop=watcher.stop,
        on_step=lambda doing: watcher.on_progress(_progress(ledger, doing)),
    )
    checker.check_all(may_play=outcome is not Outcome.INTERRUPTED)
    log.info("Ended, %s: %s", outcome, why)
    ledger.commit()
    return outcome, why


def _run_all(explorers: list[Explorer], ledger: Ledger) -> list[Ending]:
    def run(explorer: Explorer, ending: Future[Ending]) -> None:
        with ledger.crew.turn:
            try:
                ending.set_result(explorer.run())
            except BaseException as error:
                if isinstance(error, TapwalkError) and not isinstance(error, _END_THE_RUN):
                    if len(explorers) > 1:
                        log.warning("A device has dropped out. %s", error)
                    ending.set_result((Outcome.INTERRUPTED, str(error)))
                elif not ledger.crew.is_aborted:
                    ledger.crew.is_aborted = True
                    ending.set_exception(error)

    endings: list[Future[Ending]] = [Future() for _ in explorers]
    for explorer, ending in zip(explorers, endings, strict=True):
        Thread(target=run, args=[explorer, ending], daemon=True).start()
    try:
        for ending in as_completed(endings):
            ending.result()
    except BaseException:
        with ledger.crew.turn:
            ledger.crew.is_aborted = True
        raise
    return [ending.result() for ending in endings]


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
        screen_id=ledger.latest_screen,
    )
