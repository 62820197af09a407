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
    probe: str = ""  # the probe that it is part of
    needs: tuple[int, ...] = ()  # the actions with which that probe has prepared for it


PUT_KEYBOARD_AWAY = PlannedAction(
    Action(Verb.BACK), Purpose.RECOVER, note="to put the keyboard away"
)


class ActionKind(Enum):
    """What an action does to the map, and whether it is blamed for the problems that follow.

    - `MOVE` operates a control or presses BACK. It opens an edge from the current view, and is
      blamed until another move, entry or reset is sent.
    - `ENTRY` is a fresh launch or a deep link. It is like a move, but its edge starts nowhere.
    - `RESET` stops the app or clears its data. It closes the open move and makes no edge.
    - `PROBE` is a disturbance, or any action of a probe that keeps off the map. It closes the open
      move, makes no edge, and takes the blame itself.
    - `DETOUR` is anything else, such as answering a permission dialog or leaving another app. The
      open move stays open: its edge ends wherever the detour does, and it takes the blame.
    """

    MOVE = auto()
    ENTRY = auto()
    RESET = auto()
    PROBE = auto()
    DETOUR = auto()


def action_kind(planned: PlannedAction, *, app_is_down: bool, is_on_map: bool = True) -> ActionKind:
    verb = planned.action.verb
    if verb in (Verb.STOP, Verb.CLEAR):
        return ActionKind.RESET
    is_fresh_launch = verb is Verb.LAUNCH and app_is_down
    if not is_on_map:
        return ActionKind.PROBE if planned.probe or is_fresh_launch else ActionKind.DETOUR
    if planned.probe and not (planned.key or is_fresh_launch):
        return ActionKind.PROBE
    if verb is Verb.OPEN and planned.purpose is not Purpose.FLOW:
        return ActionKind.ENTRY
    if planned.key:
        return ActionKind.MOVE
    return ActionKind.ENTRY if is_fresh_launch else ActionKind.DETOUR
