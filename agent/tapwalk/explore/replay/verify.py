"""Replays every finding once exploring has ended, shrinks its flow, and saves the results."""

from __future__ import annotations

import logging
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from tapwalk.device.errors import DeviceError
from tapwalk.errors import PluginError, TapwalkError
from tapwalk.explore.replay.drafts import Drafts, first_draft
from tapwalk.explore.replay.replayer import BudgetSpent, Replayer
from tapwalk.explore.replay.shrink import OutOfActions, Search
from tapwalk.explore.state.run_state import RunState
from tapwalk.settings.tables import FindingSettings
from tapwalk.store.database import StoreError
from tapwalk.store.records import Finding

log = logging.getLogger(__name__)

_MOST_TRIES = 2
_FIRST_ROUNDS = 4  # in each of which every finding gets one more proposal


def verify_findings(state: RunState, replayer: Replayer, *, may_play: bool) -> str | None:
    """Save each unfinished finding with its best flow, and with how its replay went.

    Every finding gets its first replays before any gets more, so that a budget serves them all.
    If a fault leaves it open whether something is a bug, return that fault.
    """
    state.commit()
    hindrance = None if may_play else "the run was interrupted"
    if not state.settings[FindingSettings].replay:
        hindrance = "findings.replay is off"
    findings = [f if f.reproduced else first_draft(f, state) for f in state.findings.unfinished()]
    searches = (
        {f.id: Search(f, Drafts(f, state), replayer) for f in findings} if not hindrance else {}
    )
    confirm_once = partial(Search.confirm, most=1)
    rounds: list[Callable[[Search], object]] = [
        *[confirm_once] * _FIRST_ROUNDS,
        Search.confirm,
        Search.shrink,
    ]
    exhausted: set[str] = set()  # every flow that might show them has been tried
    fault = None
    on_left_data: dict[str, Finding] = {}
    try:
        if replayer.can_reset and not state.budget.is_limited:
            on_left_data = _on_data_left(
                [each for each in findings if each.id in searches], state, replayer
            )
        for work in rounds:
            for name in list(searches):
                try:
                    searches[name] = _worked(searches[name], work, state, replayer)
                finally:
                    finding = searches[name].finding
                    if work is not confirm_once and not finding.reproduced:
                        finding = on_left_data.get(name, finding)
                    state.findings.put(finding)
                if work is Search.confirm:
                    exhausted.add(name)
                if work is rounds[-1]:
                    state.findings.put(replace(finding, is_shrunk=True))
                    log.info("%s: %s", finding.error, finding.replay)
                state.commit()
    except (StoreError, PluginError):
        raise
    except TapwalkError as error:
        hindrance = str(error).rstrip(".")
        fault = None if isinstance(error, BudgetSpent) else hindrance
    replayer.end()
    saved = state.findings.by_id
    left = [f for f in findings if not (saved[f.id].reproduced or f.id in exhausted)]
    for finding in left if hindrance else ():
        was_tried = saved[finding.id].reproduced is False
        how = "not reproduced by the flows tried so far" if was_tried else "not replayed"
        state.findings.put(replace(finding, reproduced=None, replay=f"{how}: {hindrance}"))
    state.commit()
    return fault if any(finding.oracle for finding in left) else None


def _on_data_left(
    findings: list[Finding], state: RunState, replayer: Replayer
) -> dict[str, Finding]:
    """Replay what oracles suspect before the data is reset. No flow may make that data again."""
    shown = {}
    replayer.keeps_data = True
    try:
        for finding in (each for each in findings if not each.counts):
            search = Search(finding, Drafts(finding, state), replayer)
            search = _worked(search, lambda each: each.confirm(1), state, replayer)
            if search.finding.reproduced:
                shown[finding.id] = replace(search.finding, on_fresh_data=False)
    finally:
        replayer.keeps_data = False
    return shown


def _worked(
    search: Search, work: Callable[[Search], object], state: RunState, replayer: Replayer
) -> Search:
    """A replay that fails while the device is failing proves nothing, so the search starts over."""
    for _ in range(_MOST_TRIES):
        outages = replayer.outages
        try:
            replayer.begin(search.finding)
            work(search)
        except OutOfActions as error:
            search.note_failure(str(error))
        except DeviceError as error:  # nobody knows whether an input landed
            replayer.wait_out(error)
        if search.finding.reproduced or replayer.outages == outages:
            return search
        unproven = replace(
            search.finding, reproduced=None, replay="not replayed: the device kept failing"
        )
        search = Search(unproven, Drafts(unproven, state), replayer)
    return search
