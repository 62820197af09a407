"""Loads the flows that the settings name, and refuses them before any device is touched."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tapwalk.errors import InputError
from tapwalk.explore.user_flows.triggered import TriggeredFlow
from tapwalk.flows.file import FlowError, FlowFile, load_flow
from tapwalk.flows.format import Flow
from tapwalk.flows.secrets import Secrets
from tapwalk.settings.loader import Settings
from tapwalk.settings.tables import ExploreSettings


@dataclass(frozen=True)
class UserFlows:
    """The flows of a run by their role, and the source of their secrets."""

    logins: Sequence[TriggeredFlow]
    handlers: Sequence[TriggeredFlow]
    setups: dict[str, Flow]  # by the name of the file
    secrets: Secrets

    @property
    def selectors(self) -> set[str]:
        """The CSS selectors that must be looked for on every screen."""
        flows = [*(each.flow for each in (*self.logins, *self.handlers)), *self.setups.values()]
        triggers = [on for each in (*self.logins, *self.handlers) for on, _ in each.targets]
        others = [step.on for flow in flows for _, step in flow.all_steps() if step.on]
        targets = [*triggers, *others] if triggers else []
        parts = (part.css for target in targets for part in target.with_anchors())
        return {css for css in parts if css and "${" not in css}


def load_user_flows(settings: Settings, secrets: Secrets) -> UserFlows:
    chosen, names = settings[ExploreSettings], set[str]()

    def load(paths: Sequence[str]) -> list[FlowFile]:
        files = [load_flow(Path(path)) for path in dict.fromkeys(paths)]
        for file in files:
            secrets.require(file)
            if file.path.name in names:
                raise InputError(
                    f"{file.path}: another --before, --handler or --setup flow has this name. "
                    "Rename one."
                )
            names.add(file.path.name)
        return files

    logins, handlers, setups = load(chosen.before), load(chosen.handlers), load(chosen.setup)
    for file in setups:
        if not file.flow.steps:
            raise FlowError(file.source, None, "", "a set-up needs at least one step")
    return UserFlows(
        [TriggeredFlow(file, secrets) for file in logins],
        [TriggeredFlow(file, secrets) for file in handlers],
        {file.path.name: file.flow for file in setups},
        secrets,
    )
