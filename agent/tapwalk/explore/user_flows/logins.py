"""Tracks where each `--before` flow is due, and how often it has failed."""

from __future__ import annotations

import logging
import time
from dataclasses import replace
from typing import Any

from tapwalk.drive.analysis import DueFlow, Restraint, ScreenAnalysis
from tapwalk.errors import TapwalkError
from tapwalk.explore.user_flows.loading import UserFlows
from tapwalk.flows import finder
from tapwalk.settings.loader import Settings
from tapwalk.settings.tables import CareSettings, FlowSettings
from tapwalk.store.database import Store
from tapwalk.store.reasons import LEFT_TO_FLOW
from tapwalk.store.records import Login
from tapwalk.ui.identity import Identity
from tapwalk.ui.snapshot import Snapshot

log = logging.getLogger(__name__)

TRIES_ON_A_SCREEN = 2
_HOUR = 3600


class Barred(TapwalkError):
    """A login has failed too often to be tried again."""


class Logins:
    """The record of each `--before` flow, which all the devices of a run share.

    It decides on which screens a flow is due, and bars a flow before its failures can lock an
    account.
    """

    def __init__(self, flows: UserFlows, store: Store, settings: Settings) -> None:
        self._store = store
        self._most_failures = settings[FlowSettings].failed_logins
        self._most_in_an_hour = settings[CareSettings].logins_per_hour
        self.secrets = flows.secrets
        self.flows = {flow.name: flow for flow in flows.logins}
        self.holder: object = None  # one device logs in at a time, so failures cannot pile up
        self.records = store.keep_only(
            Login, [Login(flow.name, flow.as_one_step(public={})) for flow in flows.logins]
        )
        for name in self.records:
            self.update(name, is_barred=False)

    def due_on(self, snapshot: Snapshot, identity: Identity) -> DueFlow | None:
        for name, flow in self.flows.items():
            login, nodes = self.records[name], flow.showing(snapshot)
            # The page for a forgotten password has the login's first field, but not its second.
            fits = len(nodes) >= login.together or any(map(identity.answers_to, login.passed_on))
            if (
                nodes
                and fits
                and sum(map(identity.answers_to, login.failed_on)) < TRIES_ON_A_SCREEN
            ):
                return DueFlow(name, nodes)
        return None

    def restraints(self, analysis: ScreenAnalysis) -> dict[str, Restraint]:
        """Hold back the button of a login's later page, which would send a wrong password again."""
        return {
            element.key: Restraint(LEFT_TO_FLOW + name)
            for name, flow in self.flows.items()
            for node in flow.sending_secret(analysis.snapshot)
            for element in analysis.elements
            if element.node is node
        }

    def warn_of_absent(self, first: Snapshot, identity: Identity) -> None:
        """A misspelt target would otherwise show only when the run ends, hours later."""
        for flow in self.flows.values():
            if not (self.records[flow.name].passes or flow.showing(first)):
                near = ", ".join(f'"{text}"' for text in finder.nearest(flow.first_target, first))
                log.warning(
                    "%s is played when %s shows, and that is not on the first screen, %s. "
                    "Nearest: %s. The run fails if it never shows.",
                    *(flow.name, flow.first_target, identity.name, near or "nothing"),
                )

    def update(self, name: str, **changes: Any) -> Login:
        self.records[name] = self._store.put(replace(self.records[name], **changes))
        return self.records[name]

    def note_try(self, name: str) -> None:
        self.update(name, times=(*self._recent_tries(name), time.time()))

    def until_next_try(self, name: str) -> float:
        """Return the seconds to wait for `care.logins_per_hour`.

        A flow that only taps never waits.
        """
        tries, most = self._recent_tries(name), self._most_in_an_hour
        if most is None or len(tries) < most or not self.flows[name].enters_text:
            return 0
        return tries[-most] + _HOUR - time.time()

    def _recent_tries(self, name: str) -> list[float]:
        return [began for began in self.records[name].times if began > time.time() - _HOUR]

    def require_unbarred(self, name: str) -> None:
        login = self.records[name]
        failures = login.refusals + login.in_doubt
        if failures >= self._most_failures:
            self.update(name, is_barred=True)
            self._store.commit()
            raise Barred(
                f"{name} failed {failures} times, and is not tried again so that no account is "
                f"locked. The last time, {login.why or 'it was cut off'}. Once that is fixed, "
                f"resume with --set flows.failed_logins={failures + 1}"
            )
