"""The `--setup` flows: which are still due, and the stages of them that routes can play again."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from tapwalk.explore.user_flows.cursor import step_at
from tapwalk.explore.user_flows.handlers import HandlerPlayer
from tapwalk.explore.user_flows.loading import UserFlows
from tapwalk.explore.user_flows.triggered import stored_block
from tapwalk.flows.driver import FlowDriver, StepFailed
from tapwalk.flows.format import Flow
from tapwalk.flows.player import Player
from tapwalk.settings.loader import Settings
from tapwalk.settings.tables import FlowSettings
from tapwalk.store.database import Store
from tapwalk.store.records import STAGE, Setup, Stage, Verdict
from tapwalk.ui.text import digest


class Setups:
    """The record of each set-up and of its stages, which all the devices of a run share."""

    def __init__(self, flows: UserFlows, store: Store, settings: Settings) -> None:
        self._store = store
        self._most_failures = settings[FlowSettings].failed_logins
        self.secrets = flows.secrets
        self.flows = flows.setups
        self.records = store.keep_only(Setup, list(map(Setup, self.flows)))
        self.stages = {stage.id: stage for stage in store.select(Stage)}
        for name in self.flows:
            self.update(name, why="")  # a resumed run tries again

    def due_for(self, device: int) -> str | None:
        return next((n for n in self.flows if device not in self.records[n].passed_on), None)

    def update(self, name: str, **changes: Any) -> None:
        self.records[name] = self._store.put(replace(self.records[name], **changes))

    def new_stage(self, name: str, screen: str) -> str:
        """Begin a stage with no steps, and return its key."""
        key = f"{STAGE}{len(self.stages) + 1}"
        self.stages[key] = self._store.put(Stage(key, name, _outline(self.flows[name]), screen))
        return key

    def update_stage(self, key: str, **changes: Any) -> None:
        self.stages[key] = self._store.put(replace(self.stages[key], **changes))

    def extend_stage(self, key: str, path: str, public: Mapping[int, str]) -> None:
        stage = self.stages[key]
        flow, paths = self.flows[stage.setup], (*stage.paths, path)
        played = [step_at(flow, each) for each in paths]
        self.update_stage(key, paths=paths, step=stored_block(flow, played, public, self.secrets))

    def objection_to(self, key: str, *, is_data_fresh: bool = False) -> str | None:
        """Return why a stage must not be played again, if it must not."""
        stage = self.stages[key]
        flow = self.flows.get(stage.setup)
        if flow is None or _outline(flow) != stage.outline or not stage.paths:
            return f"{stage.setup} no longer has these steps"
        if stage.has_secret and stage.misses >= self._most_failures:
            return "its secret was turned down, and another try could lock an account"
        return None if is_data_fresh else stage.objection or None

    def play_again(self, key: str, driver: FlowDriver, popups: HandlerPlayer) -> Iterator[None]:
        """Play one step of a stage at each turn. Raises `StepFailed`."""
        stage = self.stages[key]
        flow = self.flows[stage.setup]
        player = Player(driver, flow, self.secrets)
        for path in stage.paths:
            step = step_at(flow, path)
            popups.close_popups(step)
            popups.note_progress()
            if (played := player.play(step, guarded=False)).verdict is Verdict.FAILED:
                raise StepFailed(f"{stage.setup}, step {path}: {played.note.rstrip('.')}")
            yield


def _outline(flow: Flow) -> str:
    """Return a digest that changes with the flow's steps, and says nothing of what they type."""
    return digest([str(step) for _, step in flow.all_steps()])
