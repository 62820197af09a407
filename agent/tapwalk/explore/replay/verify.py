"""Replays every finding once exploring has ended, and saves the results."""

from __future__ import annotations

import logging
from dataclasses import replace

from tapwalk.device.errors import DeviceError
from tapwalk.errors import PluginError, TapwalkError
from tapwalk.explore.replay.replayer import Replayer
from tapwalk.explore.replay.shrink import shrink
from tapwalk.explore.state.run_state import RunState
from tapwalk.settings.tables import FindingSettings
from tapwalk.store.database import StoreError
from tapwalk.store.records import Finding

log = logging.getLogger(__name__)

_MOST_TRIES = 2


def verify_findings(state: RunState, replayer: Replayer, *, may_play: bool) -> None:
    """Save each unverified finding with its best flow, and with how its replay went."""
    state.commit()
    hindrance = None if may_play else "the run was interrupted"
    if not state.settings[FindingSettings].replay:
        hindrance = "findings.replay is off"
    for finding in map(replayer.builder.with_shortest, state.findings.unverified()):
        try:
            finding = finding if hindrance else _verified(finding, state, replayer)
        except (StoreError, PluginError):
            raise
        except TapwalkError as error:
            hindrance = str(error).rstrip(".")
        if hindrance:
            finding = replace(finding, replay=f"not replayed: {hindrance}")
        log.info("%s: %s", finding.error, finding.replay)
        state.findings.put(finding)
        state.commit()


def _verified(finding: Finding, state: RunState, replayer: Replayer) -> Finding:
    """A replay that fails while the device is failing proves nothing, so it is tried again."""
    for _ in range(_MOST_TRIES):
        outages = replayer.outages
        try:
            replayer.begin(finding)
            result = shrink(finding, replayer.builder, replayer, state.checklist.commits)
        except DeviceError as error:  # nobody knows whether an input landed
            replayer.wait_out(error)
            continue
        if result.reproduced or replayer.outages == outages:
            return result
    return replace(finding, replay="not replayed: the device kept failing")
