"""Runs an explorer for each device, each on its own thread, and says how the run ended."""

from __future__ import annotations

import logging
from concurrent.futures import Future, as_completed
from threading import Thread, get_ident

from tapwalk.drive.managed_device import ManagedDevice
from tapwalk.errors import PluginError, TapwalkError
from tapwalk.explore.loop.explorer import Explorer
from tapwalk.explore.overrun import GRACE_SECONDS, Overrun, cutting_off_steps
from tapwalk.explore.replay.replayer import Replayer
from tapwalk.explore.replay.verify import verify_findings
from tapwalk.explore.state.run_state import RunState
from tapwalk.hooks.loader import Offered
from tapwalk.store.database import StoreError
from tapwalk.store.records import DeviceRecord, Family, Flaw, Outcome
from tapwalk.ui.text import digest

log = logging.getLogger(__name__)

_END_THE_RUN = (StoreError, PluginError)  # any other error ends only one device's part
_ACTIONS_OF_A_RESTART = 2
Ending = tuple[Outcome, str]
_Devices = list[tuple[DeviceRecord, ManagedDevice]]
# If one device finished the checklist, the run is complete even if another was lost.
_PRECEDENCE = (Outcome.COMPLETE, Outcome.BUDGET, Outcome.INTERRUPTED)


def run_exploration(state: RunState, devices: _Devices, strategy: Offered) -> Ending:
    """Explore with every device, replay the findings, and return the outcome and its reason."""
    state.update_run(outcome=Outcome.RUNNING, why="", settings=state.settings.given())
    state.actions.close_open_actions(state.graph.screens)
    state.commit()
    explorers = []
    for record, device in devices:
        info = device.info
        log.info("Exploring %s %s on %s, %s", info.app, info.app_version, info.model, info.address)
        explorers.append(Explorer(device, state, record, strategy))
    try:
        with cutting_off_steps(state):
            outcome, why = _spend_budget(explorers, devices, state)
    except Overrun:
        state.store.discard()
        outcome, why = Outcome.INTERRUPTED, "it was asked to stop"
        if not state.watcher.stop.is_set():
            outcome, why = Outcome.BUDGET, state.budget.spent() or ""
        why += f", and its last step was cut off after {GRACE_SECONDS:g} s"
    log.info("Ended, %s: %s", outcome, why)
    state.commit()
    return outcome, why


def _spend_budget(explorers: list[Explorer], devices: _Devices, state: RunState) -> Ending:
    outcome, why = _explore_and_replay(explorers, devices, state)
    sent = 0
    while outcome is Outcome.BUDGET and sent < state.actions.count and _has_budget_left(state):
        sent = state.actions.count
        for explorer in explorers:
            explorer.prepare_to_go_on()
        outcome, why = _explore_and_replay(explorers, devices, state)
    return outcome, why


def _has_budget_left(state: RunState) -> bool:
    """Whether the replays have left enough of their reserve to be worth a restart of the app."""
    owed = state.budget.for_replays() + sum(state.budget.owed.values())
    return not state.budget.spent(owed + _ACTIONS_OF_A_RESTART)


def _explore_and_replay(explorers: list[Explorer], devices: _Devices, state: RunState) -> Ending:
    endings = _run_all(explorers, state)
    outcome, why = min(endings, key=lambda ending: _PRECEDENCE.index(ending[0]))
    if outcome is Outcome.COMPLETE:
        state.actions.close_actions_in_flight()
    explorers[0].plan_probes()  # so that those which were never begun are accounted for
    if outcome is Outcome.COMPLETE:
        _note_idle_rules(state)
    first = endings.index((outcome, why))
    record, device = devices[first]
    replayer = Replayer(device, state, record.id)
    if fault := verify_findings(state, replayer, may_play=outcome is not Outcome.INTERRUPTED):
        outcome, why = Outcome.INTERRUPTED, f"suspected bugs could not be replayed: {fault}"
    if replayer.has_played and explorers[first].prepare_to_tidy():
        _run_all([explorers[first]], state)
    return outcome, why


def _note_idle_rules(state: RunState) -> None:
    """A rule whose text is misspelt checks nothing, so say which of them never applied."""
    applied = {probe.value for probe in state.probes.select("family = ?", Family.RULES)}
    for name, rule in state.extensions.named("flow_rules").items():
        if name not in applied and state.graph.screens:
            message = f'The rule {name} never applied, since no screen showed "{rule.call.shows}".'
            log.warning(message)
            state.store.put(Flaw(digest(name), next(iter(state.graph.screens)), name, message, ()))


def _run_all(explorers: list[Explorer], state: RunState) -> list[Ending]:
    """Run each explorer on its own thread, which holds the run's lock while it works."""

    def run(explorer: Explorer, ending: Future[Ending]) -> None:
        with state.group.lock:
            try:
                state.group.threads.add(get_ident())
                ending.set_result(explorer.run())
            except BaseException as error:
                if isinstance(error, TapwalkError) and not isinstance(error, _END_THE_RUN):
                    if len(explorers) > 1:
                        log.warning("A device has dropped out. %s", error)
                    ending.set_result((Outcome.INTERRUPTED, str(error)))
                elif not state.group.is_aborted:
                    state.group.is_aborted = True
                    ending.set_exception(error)
            finally:
                state.group.threads.discard(get_ident())

    endings: list[Future[Ending]] = [Future() for _ in explorers]
    for explorer, ending in zip(explorers, endings, strict=True):
        Thread(target=run, args=[explorer, ending], daemon=True).start()
    try:
        for ending in as_completed(endings):
            ending.result()
    except BaseException:
        with state.group.lock:
            state.group.is_aborted = True
        raise
    return [ending.result() for ending in endings]
