"""An action that has been chosen, and what kind of entry it makes on the map."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto

from tapwalk.explore.map.routes import Hop
from tapwalk.store.records import Item, Purpose
from tapwalk.ui.action import Action, Verb


@dataclass(frozen=True)
class PlannedAction:
    """An action that `Planner` or `Recovery` has chosen, and that the guard has yet to pass."""

    action: Action
    purpose: Purpose
    label: str = ""
    key: str = ""  # the key of the edge that it travels, if it travels one
    item: Item | None = None  # the item that its result settles
    hop: Hop | None = None  # where it is expected to lead, if it is part of a route
    note: str = ""


class ActionKind(Enum):
    """What an action does to the map, and whether it is blamed for the problems that follow.

    - `MOVE` operates a control or presses BACK. It opens an edge from the current view, and is
      blamed until another move, entry or reset is sent.
    - `ENTRY` is a fresh launch or a deep link. It is like a move, but its edge starts nowhere.
    - `RESET` stops the app or clears its data. It closes the open move and makes no edge.
    - `DETOUR` is anything else, such as answering a permission dialog or leaving another app. The
      open move stays open: its edge ends wherever the detour does, and it takes the blame.
    """

    MOVE = auto()
    ENTRY = auto()
    RESET = auto()
    DETOUR = auto()


def action_kind(planned: PlannedAction, *, app_is_down: bool) -> ActionKind:
    verb = planned.action.verb
    if verb is Verb.OPEN and planned.purpose is not Purpose.FLOW:
        return ActionKind.ENTRY
    if planned.key:
        return ActionKind.MOVE
    if verb is Verb.LAUNCH and app_is_down:
        return ActionKind.ENTRY
    return ActionKind.RESET if verb in (Verb.STOP, Verb.CLEAR) else ActionKind.DETOUR
