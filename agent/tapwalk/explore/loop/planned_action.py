"""An action that has been decided on, and why."""

from __future__ import annotations

from dataclasses import dataclass

from tapwalk.explore.map.routes import Hop
from tapwalk.store.records import Item, Purpose
from tapwalk.ui.action import Action


@dataclass(frozen=True)
class PlannedAction:
    action: Action
    purpose: Purpose
    label: str = ""
    key: str = ""  # of the edge that it travels, if it travels one
    item: Item | None = None
    hop: Hop | None = None
    note: str = ""
