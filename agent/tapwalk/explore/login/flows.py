"""Loads the flows given with `--before`, and tracks where each is due and how often it failed."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import Any

from tapwalk.drive.analysis import DueFlow
from tapwalk.errors import InputError, TapwalkError
from tapwalk.flows import finder
from tapwalk.flows import format as steps
from tapwalk.flows.file import FlowError, FlowFile, load_flow
from tapwalk.flows.finder import Want
from tapwalk.flows.format import Flow, Step
from tapwalk.flows.secrets import Secrets, fit_to_store, variables_to_store
from tapwalk.flows.target import Target
from tapwalk.settings.loader import Settings
from tapwalk.settings.tables import CareSettings, FlowSettings
from tapwalk.store.database import Store
from tapwalk.store.records import Login
from tapwalk.ui.identity import Identity
from tapwalk.ui.node import Node, Role
from tapwalk.ui.snapshot import Snapshot

TRIES_ON_A_SCREEN = 2
_HOUR = 3600


@dataclass(frozen=True)
class BeforeFlow:
    """One `--before` flow, under the name of its file."""

    name: str
    flow: Flow
    steps: Sequence[Step]  # from its first target on, as the explorer launches the app

    @property
    def targets(self) -> list[tuple[Target, Want]]:
        """The targets that must be found, in order. Those of optional steps are left out."""
        needed = [step for step in self.steps if not _may_be_left_out(step)] or self.steps
        return [
            (step.on, Want.FIELD if isinstance(step, steps.Type) else Want.CONTROL)
            for step in needed
            if step.on and step.on.is_named
        ]

    @property
    def enters_text(self) -> bool:
        valued = (step for _, step in self.flow.all_steps() if isinstance(step, steps.Valued))
        return any(step.takes_value for step in valued)

    @property
    def uses_keypad(self) -> bool:
        return any(isinstance(step, steps.Keypad) for _, step in self.flow.all_steps())

    def showing(self, snapshot: Snapshot) -> list[Node]:
        """Return the nodes of its first targets, up to the first that is not on this screen."""
        plain = snapshot.unmasked or snapshot
        found = (finder.find(target, plain, want) for target, want in self.targets)
        nodes = (finder.control_of(each[0]) or each[0] for each in takewhile(bool, found))
        return [snapshot.nodes[plain.nodes.index(node)] for node in nodes]

    def asks_for_secret(self, snapshot: Snapshot) -> bool:
        """Whether any field into which the flow types a secret is showing."""
        fields = (s.on for s in self.steps if isinstance(s, steps.Type) and s.is_secret and s.on)
        found = (finder.find(on, snapshot.unmasked or snapshot, Want.FIELD) for on in fields)
        return any(node.role is Role.FIELD for nodes in found for node in nodes)

    def as_one_step(self, public: Mapping[int, str]) -> dict[str, Any]:
        """Write the whole flow as one `if` step with no secret in it, for a finding's flow."""
        inner = [fit_to_store(step, public).written() for step in self.steps]
        if variables := variables_to_store(self.flow.variables, public):
            written = {name: variable.written() for name, variable in variables.items()}
            inner = [{"do": "run", "variables": written, "then": inner}]
        return {"do": "if", "on": self.targets[0][0].written(), "then": inner}


@dataclass(frozen=True)
class BeforeFlows:
    """All the `--before` flows of a run, and the source of their secrets."""

    flows: Sequence[BeforeFlow]
    secrets: Secrets


def load_before(paths: Sequence[str], secrets: Secrets) -> BeforeFlows:
    flows: dict[str, BeforeFlow] = {}
    for file in map(load_flow, map(Path, dict.fromkeys(paths))):
        secrets.require(file)
        if file.path.name in flows:
            raise InputError(f"{file.path}: another --before flow has this name. Rename one.")
        flows[file.path.name] = _before(file)
    return BeforeFlows(list(flows.values()), secrets)


def _before(file: FlowFile) -> BeforeFlow:
    all_steps = file.flow.steps
    first = next((index for index, step in enumerate(all_steps) if step.on), len(all_steps))
    for index, step in enumerate(all_steps):
        if isinstance(step, steps.Launch | steps.Stop) and index > first:
            cause = "while exploring, a flow can launch or stop only before its first target"
            raise FlowError(file.source, index, "do", cause)
    before = BeforeFlow(file.path.name, file.flow, all_steps[first:])
    if not before.targets:
        cause = "it runs when its first target shows, so it needs one with an id, text or desc"
        raise FlowError(file.source, None, "", cause)
    return before


def _may_be_left_out(step: Step) -> bool:
    return step.optional or isinstance(step, steps.If)


class Barred(TapwalkError):
    """A login has failed too often to be tried again."""


class Logins:
    """The record of each `--before` flow, which all the devices of a run share.

    It decides on which screens a flow is due, and bars a flow before its failures can lock an
    account.
    """

    def __init__(self, before: BeforeFlows, store: Store, settings: Settings) -> None:
        self._store = store
        self._most_failures = settings[FlowSettings].failed_logins
        self._most_in_an_hour = settings[CareSettings].logins_per_hour
        self.secrets = before.secrets
        self.flows = {flow.name: flow for flow in before.flows}
        self.holder: object = None  # one device logs in at a time, so failures cannot pile up
        self.records = {login.id: login for login in store.select(Login)}
        for login in list(self.records.values()):
            if login.id not in self.flows:
                store.remove(self.records.pop(login.id))
        for name, flow in self.flows.items():
            known = self.records.get(name) or Login(name, flow.as_one_step(public={}))
            self.records[name] = store.put(replace(known, is_barred=False))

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
